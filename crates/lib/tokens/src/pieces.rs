//! Splits a text into the runs that no o200k token crosses. A test holds this to the reference encoder.

use std::sync::LazyLock;

use regex::Regex;

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"[^\r\n\p{L}\p{N}]?";
    let (upper, lower) = (r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]");
    let word =
        format!("(?:{lead}{upper}*{lower}+|{lead}{upper}+{lower}*)(?i:'(?:s|t|re|ve|m|ll|d))?");
    let (number, signs, spaces) = (r"\p{N}{1,3}", r" ?[^\s\p{L}\p{N}]+[\r\n/]*", r"\s*[\r\n]+|\s+");
    Regex::new(&format!("^(?:{word}|{number}|{signs}|{spaces})")).expect("a fixed pattern")
});

pub(crate) fn of(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut piece = PIECE.find(text)?.as_str();
        // The last of several spaces belongs to what follows. The encoding's own pattern says so
        // with a look-ahead, which this library lacks.
        let is_spaces = piece.trim_start().is_empty() && !piece.ends_with(['\r', '\n']);
        if is_spaces
            && piece.len() < text.len()
            && let Some((last @ 1.., _)) = piece.char_indices().next_back()
        {
            piece = &piece[..last];
        }
        text = &text[piece.len()..];
        Some(piece)
    })
}
