//! The o200k encoding: split a text into pieces, then merge each piece's bytes into tokens.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use regex::Regex;

use crate::slots;

static SPELLINGS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/spellings"));
static TABLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/table"));

// The Unicode classes take milliseconds to compile, so ASCII text has a pattern of its own.
static ASCII_PIECE: LazyLock<Regex> =
    LazyLock::new(|| piece_pattern("A-Za-z", "A-Z", "a-z", "0-9", r"\t-\r "));
static UNICODE_PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let (upper, lower) = (r"\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}", r"\p{Ll}\p{Lm}\p{Lo}\p{M}");
    piece_pattern(r"\p{L}", upper, lower, r"\p{N}", r"\s")
});

fn piece_pattern(letter: &str, upper: &str, lower: &str, digit: &str, space: &str) -> Regex {
    let lead = format!(r"[^\r\n{letter}{digit}]?");
    let ending = "(?i:'s|'t|'re|'ve|'m|'ll|'d)?";
    let alternatives = [
        format!("{lead}[{upper}]*[{lower}]+{ending}"),
        format!("{lead}[{upper}]+[{lower}]*{ending}"),
        format!("[{digit}]{{1,3}}"),
        format!(r" ?[^{space}{letter}{digit}]+[\r\n/]*"),
        format!(r"[{space}]*[\r\n]+"),
        format!("[{space}]+"),
    ];
    Regex::new(&format!("^(?:{})", alternatives.join("|"))).expect("the pattern is valid")
}

/// The runs of `text` that no token crosses.
pub(crate) fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    let pattern: &Regex = if text.is_ascii() { &ASCII_PIECE } else { &UNICODE_PIECE };
    std::iter::from_fn(move || {
        let mut piece = pattern.find(text)?.as_str();
        // The last of several spaces belongs to the word that follows.
        if let Some((last, space)) = piece.char_indices().next_back()
            && space.is_whitespace()
            && !matches!(space, '\r' | '\n')
            && last > 0
            && piece.len() < text.len()
        {
            piece = &piece[..last];
        }
        text = &text[piece.len()..];
        Some(piece)
    })
}

/// A number that orders tokens as their ranks do, when `bytes` is a token.
fn rank(bytes: &[u8]) -> Option<usize> {
    let (table, _) = TABLE.as_chunks::<4>();
    slots::probe(bytes)
        .map(|slot| table[slot])
        .map(|[a, b, c, length]| (u32::from_le_bytes([a, b, c, 0]) as usize, usize::from(length)))
        .take_while(|&(_, length)| length > 0)
        .find(|&(offset, length)| length == bytes.len() && SPELLINGS[offset..][..length] == *bytes)
        .map(|(offset, _)| offset)
}

/// How many tokens are left once neighbours have been merged, lowest rank first.
pub(crate) fn tokens_in(piece: &[u8]) -> usize {
    if rank(piece).is_some() {
        return 1;
    }
    let merge = |start: usize, end: usize| Some(Reverse((rank(&piece[start..end])?, start, end)));
    let mut merges: BinaryHeap<_> =
        (2..=piece.len()).filter_map(|end| merge(end - 2, end)).collect();
    // Each part's end by its start (`None` once merged away), and its start by its end.
    let mut ends: Vec<_> = (1..=piece.len()).map(Some).chain([None]).collect();
    let mut starts: Vec<_> = (0..=piece.len()).map(|end| end.checked_sub(1)).collect();
    let mut count = piece.len();
    while let Some(Reverse((_, start, end))) = merges.pop() {
        let Some(middle) = ends[start].filter(|&middle| ends[middle] == Some(end)) else {
            continue;
        };
        (ends[start], ends[middle], starts[end]) = (Some(end), None, Some(start));
        count -= 1;
        merges.extend(starts[start].and_then(|before| merge(before, end)));
        merges.extend(ends[end].and_then(|after| merge(start, after)));
    }
    count
}
