//! What one reply claims, and the words that its JSON and Markdown forms share.

use adl_dossier::{Finding, Risk, Severity};
use adl_text::escape::clip;

#[derive(Default)]
pub struct ReviewReply {
    pub approves: bool,
    pub summary: String,
    pub risks: Vec<Risk>,
    pub findings: Vec<Finding>,
    /// The ids of earlier findings.
    pub fixed: Vec<String>,
}

pub const TWO_VERDICTS: &str = "the reply holds two different verdicts";

/// The whole text has to be one of the known words, so that "not APPROVED" is none of them.
pub fn approves(verdict: &str) -> Result<bool, String> {
    let is_decoration = |c: char| c.is_whitespace() || "*_`#.!✅🚀❌\u{fe0f}".contains(c);
    match verdict.replace(is_decoration, "").to_uppercase().as_str() {
        "APPROVE" | "APPROVED" if !verdict.contains('❌') => Ok(true),
        "REQUESTCHANGES" | "CHANGESREQUESTED" => Ok(false),
        _ => Err(format!(
            "the verdict {:?} is neither APPROVE nor REQUEST_CHANGES",
            clip(verdict, 80)
        )),
    }
}

pub fn severity(word: &str) -> Option<Severity> {
    match adl_replies::word(word).as_str() {
        "critical" | "blocker" | "high" => Some(Severity::High),
        "major" | "medium" => Some(Severity::Medium),
        "low" | "minor" | "nit" | "info" => Some(Severity::Low),
        _ => None,
    }
}

/// The first and last line of `12`, `12-14` or `L12–L14`.
pub fn lines(text: &str) -> (Option<u32>, Option<u32>) {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
    let first = numbers.next();
    (first, numbers.next().filter(|_| !text.contains(',')))
}
