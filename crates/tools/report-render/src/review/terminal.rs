//! A review for a terminal. Each finding starts with `path:line`, which editors turn into a link.

use adl_dossier::{CheckResult, Dossier, Finding, ReviewDecision, Severity, Source};
use adl_text::escape::terminal as safe;
use anstyle::{AnsiColor, Style};
use anyhow::Result;

use super::account::{Account, proof, result};
use crate::prose::plain_sentence;
use crate::terminal::{BOLD, DIM};

const PLAIN: Style = Style::new();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const INDENT: &str = "    ";

pub(crate) fn terminal(dossier: &Dossier) -> Result<String> {
    let account = Account::of(dossier)?;
    let columns = adl_host::variable("COLUMNS").and_then(|columns| columns.parse().ok());
    let mut page = Page { text: String::new(), width: columns.unwrap_or(80).clamp(40, 100) };
    let colour = match account.decision {
        ReviewDecision::Approve => GREEN,
        ReviewDecision::RequestChanges => RED,
        _ => YELLOW,
    };
    page.prose(colour.bold(), "", &format!("{}. {}", account.headline(), account.lead()));
    for (why, remedy) in account.doubts() {
        page.prose(PLAIN, "  ", &format!("{} {remedy}", plain_sentence(why)));
    }
    page.gap();
    page.prose(PLAIN, "", &account.review.summary);

    for finding in account.open().into_iter().chain(account.notes()) {
        page.finding(finding);
    }
    for finding in account.unproven() {
        page.finding(finding);
        page.prose(YELLOW, INDENT, &plain_sentence(proof(finding).unwrap_or("unproven")));
    }

    page.gap();
    let checks =
        account.evidence.checks.iter().map(|check| format!("{} {}", check.name, result(check)));
    page.list("Checks", checks.chain(account.no_checks().map(str::to_owned)));
    for line in crate::proof::lines(&account.evidence, |name| name.replace('\n', " ")) {
        page.prose(PLAIN, "  ", &line);
    }
    if account.evidence.checks.iter().any(|check| check.kept && check.result != CheckResult::Pass) {
        page.prose(DIM, "  ", "That result is from an earlier run; --fresh runs the checks again.");
    }
    page.list("Changed, and controls the checks", account.evidence.self_modified.iter().cloned());
    page.list("Not reviewed", account.not_reviewed().map(|(path, part)| format!("{path}{part}")));
    page.list("Context", account.context.problems.iter().cloned());
    page.code(PLAIN, "", account.stale_references().unwrap_or_default());
    page.prose(DIM, "", &account.footer());
    Ok(page.text.trim_end().to_owned() + "\n")
}

struct Page {
    text: String,
    width: usize,
}

impl Page {
    fn finding(&mut self, finding: &Finding) {
        let colour = match finding.severity {
            Severity::High => RED,
            Severity::Medium => YELLOW,
            Severity::Low => DIM,
        };
        let place = if finding.path.is_empty() { finding.rule.clone() } else { finding.place() };
        let (place, severity) = (safe(&place.replace('\n', " ")), finding.severity);
        self.gap();
        self.text += &format!("{BOLD}{place}{BOLD:#}  {colour}{severity}{colour:#}\n");
        self.prose(BOLD, INDENT, &finding.message);
        for quote in &finding.quotes {
            self.code(DIM, "    | ", quote.text.trim());
        }
        match finding.source {
            Some(Source::Check) => self.code(DIM, "    | ", &finding.detail),
            _ => self.prose(PLAIN, INDENT, &finding.detail),
        }
        if !finding.remedy.is_empty() {
            self.prose(PLAIN, INDENT, &format!("Fix: {}", finding.remedy));
        }
        self.code(
            GREEN,
            "    + ",
            &textwrap::dedent(finding.suggestion.as_deref().unwrap_or_default()),
        );
    }

    fn list(&mut self, label: &str, items: impl Iterator<Item = String>) {
        let items = items.collect::<Vec<_>>().join(", ");
        if !items.is_empty() {
            self.prose(PLAIN, "", &format!("{label}: {items}."));
        }
    }

    /// Wraps between words, and leaves fenced code as it is.
    fn prose(&mut self, style: Style, indent: &str, text: &str) {
        let options = textwrap::Options::new(self.width - indent.len())
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let mut in_code = false;
        for line in text.lines() {
            if line.trim_start().starts_with("```") {
                in_code = !in_code;
            } else if in_code {
                self.code(style, &format!("{indent}  "), line);
            } else {
                self.code(style, indent, &textwrap::fill(line, &options));
            }
        }
    }

    /// Escaped last, since wrapping can bring a workflow command to the start of a line.
    fn code(&mut self, style: Style, margin: &str, text: &str) {
        for line in text.lines() {
            self.text +=
                &format!("{style}{}{style:#}\n", safe(format!("{margin}{line}").trim_end()));
        }
    }

    fn gap(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }
}
