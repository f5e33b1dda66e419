//! Sentences and paragraphs, for every format.

use adl_dossier::Spend;
use adl_text::escape::markdown_line;

pub(crate) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn sentence(text: &str) -> String {
    plain_sentence(&markdown_line(text))
}

/// With a capital and a full stop, and not escaped.
pub(crate) fn plain_sentence(text: &str) -> String {
    let mut characters = text.trim_end_matches(['.', ':']).chars();
    characters
        .next()
        .map_or(String::new(), |first| format!("{}{}.", first.to_uppercase(), characters.as_str()))
}

pub(crate) fn spent(spend: Spend) -> String {
    let money =
        if spend.cost_usd > 0.0 { format!(", ${:.4}", spend.cost_usd) } else { String::new() };
    format!("{} tokens{money}", spend.tokens)
}
