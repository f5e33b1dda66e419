//! Checks what a finding cites against the diff and the commit. This proves that the text is
//! there, not that the finding is right.

use std::collections::HashMap;

use adl_dossier::{Finding, Proof, Quote};
use adl_git::{Repo, Tree};

use super::change::{NEAR, ReviewedChange};

const SHORTEST_QUOTE: usize = 12;
const LONGEST_QUOTE: usize = 600;
const MOST_QUOTES: usize = 8;
const LARGEST_FILE: usize = 1 << 20;
const MOST_SUGGESTED_LINES: usize = 12;
const LONGEST_SUGGESTION: usize = 1200;

pub struct Prover<'a> {
    pub change: &'a ReviewedChange<'a>,
    repo: &'a Repo,
    /// Opened for the first quote that the diff cannot settle.
    tree: Option<Tree>,
    files: HashMap<String, Option<String>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Quoted {
    Found,
    Absent,
    /// Too short to prove anything, or in a file that cannot be read.
    Unknown,
}

impl<'a> Prover<'a> {
    pub fn new(repo: &'a Repo, change: &'a ReviewedChange<'a>) -> Self {
        Self { change, repo, tree: None, files: HashMap::new() }
    }

    /// The finding with its proof, and without a suggestion that could land on the wrong lines.
    pub fn check(&mut self, mut finding: Finding) -> Finding {
        finding.path = self.change.path_meant_by(&finding.path);
        finding.quotes.truncate(MOST_QUOTES);
        for quote in &mut finding.quotes {
            quote.path = self.change.path_meant_by(&quote.path);
            quote.text = quote.text.chars().take(LONGEST_QUOTE).collect();
        }
        let quoted: Vec<Quoted> = finding.quotes.iter().map(|quote| self.look_up(quote)).collect();
        let quotes_its_file = finding.quotes.iter().any(|quote| quote.path == finding.path);
        let was_cut =
            self.change.file(&finding.path).is_some() && !self.change.shows(&finding.path);
        finding.proof = Some(if quotes_its_file && quoted.iter().all(|&q| q == Quoted::Found) {
            Proof::Verified
        } else if self.change.locates(&finding) || !self.change.has_diff() {
            Proof::Supported
        } else if quoted.contains(&Quoted::Absent) && !was_cut {
            Proof::Refuted
        } else {
            Proof::Unverified
        });
        finding.suggestion = self.applicable_suggestion(&finding);
        finding
    }

    pub fn still_quotes_the_code(&mut self, finding: &Finding) -> bool {
        finding.quotes.iter().any(|quote| self.look_up(quote) == Quoted::Found)
    }

    fn look_up(&mut self, quote: &Quote) -> Quoted {
        let wanted = folded(quote.text.trim_end_matches('…'));
        if quote.text.trim().chars().count() < SHORTEST_QUOTE || wanted.is_empty() {
            return Quoted::Unknown;
        }
        let last = quote.line.saturating_add(NEAR + quote.text.lines().count() as u32 - 1);
        let near = quote.line.saturating_sub(NEAR)..=last;
        if let Some(file) = self.change.file(&quote.path) {
            // A removed line is shown without a number, after the line before it.
            let (mut old, mut new) = (String::new(), String::new());
            for hunk in &file.hunks {
                let mut at = hunk.new_start;
                for line in hunk.lines() {
                    at = line.new_line.unwrap_or(at);
                    if near.contains(&at) || line.old_line.is_some_and(|old| near.contains(&old)) {
                        let text = folded(&String::from_utf8_lossy(line.text));
                        old.extend(line.old_line.map(|_| text.as_str()));
                        new.extend(line.new_line.map(|_| text.as_str()));
                    }
                }
            }
            if new.contains(&wanted) || old.contains(&wanted) {
                return Quoted::Found;
            }
        }
        let Some(text) = self.read(&quote.path) else { return Quoted::Unknown };
        let lines = (1..).zip(text.lines()).filter(|(number, _)| near.contains(number));
        let nearby: String = lines.map(|(_, line)| folded(line)).collect();
        if nearby.contains(&wanted) { Quoted::Found } else { Quoted::Absent }
    }

    fn read(&mut self, path: &str) -> Option<&str> {
        if !self.files.contains_key(path) {
            let text = self.regular_file(path);
            self.files.insert(path.to_owned(), text);
        }
        self.files.get(path)?.as_deref()
    }

    fn regular_file(&mut self, path: &str) -> Option<String> {
        if self.tree.is_none() {
            self.tree = Tree::open(self.repo, &self.change.head).ok();
        }
        let bytes = self.tree.as_mut()?.regular_file(path).ok()??;
        (bytes.len() <= LARGEST_FILE).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// One click applies a suggestion, so its lines must be exactly those that the finding quotes.
    fn applicable_suggestion(&self, finding: &Finding) -> Option<String> {
        let suggestion = finding.suggestion.as_deref()?.trim_end();
        let lines = self.change.cited_lines(finding)?;
        let current = String::from_utf8_lossy(&lines.join(&b'\n')).into_owned();
        let quote = folded(&finding.quotes.first()?.text);
        let is_small = lines.len().max(suggestion.lines().count()) <= MOST_SUGGESTED_LINES
            && (1..=LONGEST_SUGGESTION).contains(&suggestion.len());
        let indent = &current[..current.len() - current.trim_start_matches([' ', '\t']).len()];
        // Models drop the indentation of a line that they give alone.
        let is_bare_line = !suggestion.contains('\n') && !suggestion.starts_with([' ', '\t']);
        let suggestion = format!("{}{suggestion}", if is_bare_line { indent } else { "" });
        let is_a_change = !suggestion.lines().eq(current.trim_end().lines());
        (is_small && is_a_change && !quote.is_empty() && folded(&current).contains(&quote))
            .then_some(suggestion)
    }
}

/// Without white space or quote marks.
pub fn folded(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !"\"'`“”‘’".contains(*c)).collect()
}
