//! Findings for people at a terminal, and in the formats that other tools read.

mod github;
mod rdjsonl;
mod sarif;
mod terminal;

use adl_dossier::Finding;

pub(crate) use github::github;
pub(crate) use rdjsonl::rdjsonl;
pub(crate) use sarif::sarif;
pub(crate) use terminal::terminal;

/// The whole of what a finding says, for a format that has one field for it.
fn text(finding: &Finding) -> String {
    let remedy =
        if finding.remedy.is_empty() { String::new() } else { format!("help: {}", finding.remedy) };
    let parts = [&finding.message, &finding.detail, &remedy];
    parts
        .map(String::as_str)
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

fn level(finding: &Finding) -> &'static str {
    if finding.blocks() { "error" } else { "warning" }
}

/// The first and last line. Every format counts from 1.
fn lines(finding: &Finding) -> Option<(u32, u32)> {
    let start = finding.line.filter(|&line| line > 0)?;
    Some((start, finding.end_line.unwrap_or(start).max(start)))
}

/// A finding that no rule raised is a reviewer's.
fn rule(finding: &Finding) -> &str {
    if finding.rule.is_empty() { "review" } else { &finding.rule }
}
