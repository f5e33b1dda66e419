//! A word from a closed list, as a model that is not held to a schema writes it.

/// `" **High.**"` as `high`.
pub fn word(written: &str) -> String {
    written.trim_matches(|c: char| c.is_whitespace() || "*`.".contains(c)).to_lowercase()
}
