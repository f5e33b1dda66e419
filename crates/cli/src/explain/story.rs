//! Lays the story out. A section with nothing to say leaves no heading.

use std::fmt::Display;

use adl_dossier::Finding;
use adl_text::wording::{counted, one_line};

use crate::explain::Detail;

const BRIEF_LINES: usize = 12;
const BRIEF_CHARACTERS: usize = 400;

pub struct Story {
    pub detail: Detail,
    text: String,
    unwritten_heading: Option<String>,
}

impl Story {
    pub fn new(detail: Detail) -> Self {
        Self { detail, text: String::new(), unwritten_heading: None }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn section(&mut self, heading: impl Into<String>) {
        self.unwritten_heading = Some(heading.into());
    }

    pub fn say(&mut self, sentence: impl Display) {
        self.line("  ", &one_line(&sentence.to_string()));
    }

    /// Says nothing, not even the lead-in, of an empty list.
    pub fn list(&mut self, lead_in: &str, items: impl IntoIterator<Item = impl Display>) {
        let items: Vec<_> = items.into_iter().map(|item| one_line(&item.to_string())).collect();
        if !items.is_empty() {
            self.say(lead_in);
            self.lines("    - ", &items);
        }
    }

    /// Someone else's words, set off so that they cannot pass for the story's own.
    pub fn quote(&mut self, lead_in: impl Display, text: &str) {
        self.say(lead_in);
        self.lines("    > ", &text.trim().lines().collect::<Vec<_>>());
    }

    /// A failing command usually explains itself last.
    pub fn quote_end(&mut self, lead_in: impl Display, text: &str) {
        let lines: Vec<_> = text.lines().collect();
        let (earlier, last) = lines.split_at(lines.len().saturating_sub(self.most_lines()));
        self.say(lead_in);
        self.left_out(earlier.len());
        self.lines("    > ", last);
    }

    pub fn findings(&mut self, lead_in: &str, findings: &[Finding]) {
        let describe = |finding: &Finding| {
            let proof = finding.proof.map(|proof| proof.to_string()).unwrap_or_default();
            let words = [&finding.id, &finding.severity.to_string(), &finding.rule, &proof];
            let words: Vec<_> =
                words.map(String::as_str).into_iter().filter(|word| !word.is_empty()).collect();
            let said = format!("{} {}", finding.place(), finding.message);
            format!("{} ({})", said.trim(), words.join(", "))
        };
        self.list(lead_in, findings.iter().map(describe));
    }

    fn lines(&mut self, indent: &str, lines: &[impl AsRef<str>]) {
        lines.iter().take(self.most_lines()).for_each(|line| self.line(indent, line.as_ref()));
        self.left_out(lines.len().saturating_sub(self.most_lines()));
    }

    fn most_lines(&self) -> usize {
        if self.detail == Detail::Full { usize::MAX } else { BRIEF_LINES }
    }

    fn left_out(&mut self, lines: usize) {
        if lines > 0 {
            self.line(
                "    ",
                &format!("({}; --full shows all)", counted(lines as u64, "more line")),
            );
        }
    }

    fn line(&mut self, indent: &str, line: &str) {
        self.text.extend(self.unwritten_heading.take().map(|heading| format!("\n{heading}\n")));
        let most = if self.detail == Detail::Full { usize::MAX } else { BRIEF_CHARACTERS };
        self.text += format!("{indent}{}", adl_text::escape::clip(line, most)).trim_end();
        self.text.push('\n');
    }
}
