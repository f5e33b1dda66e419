//! Growth, and an audit's verdict on it.

use adl_dossier::{Audit, Growth};
use adl_text::escape::{clip, code_span, markdown_line};

use super::QUOTED_CHARS;
use crate::prose::paragraphs;

pub(super) fn growth(Growth { grown, budget, .. }: &Growth) -> String {
    format!(
        "Growth in this window: source {:+} of {}, tests {:+} of {}.",
        grown.src, budget.src, grown.test, budget.test
    )
}

pub(super) fn audited(audit: Audit) -> String {
    let hunks: Vec<_> = audit
        .untraceable
        .iter()
        .map(|hunk| code_span(&format!("{}:{}", hunk.path, hunk.span.start)))
        .collect();
    paragraphs([
        format!(
            "**Growth audit: {}.** {}",
            audit.verdict,
            markdown_line(&clip(&audit.rationale, QUOTED_CHARS))
        ),
        audit
            .simpler_alternative
            .map(|text| format!("Simpler: {}", markdown_line(&clip(&text, QUOTED_CHARS))))
            .unwrap_or_default(),
        if hunks.is_empty() {
            String::new()
        } else {
            format!("Traced to nothing: {}.", hunks.join(", "))
        },
    ])
}
