//! Identifiers in text.

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_character(c)).filter(|word| !word.is_empty())
}

pub(crate) fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// Whether `text` names this function, and not only a longer one, a file or a folder.
pub(crate) fn names(text: &str, function: &str) -> bool {
    // Scripts without spaces put their own letters right beside a name.
    let continues = |c: char| c.is_ascii() && is_word_character(c);
    !function.is_empty()
        && text.match_indices(function).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + function.len()..]);
            let is_path = after.starts_with('/')
                || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(continues));
            !(before.ends_with(continues) || after.starts_with(continues) || is_path)
        })
}
