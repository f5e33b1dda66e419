//! The change under review, and how much of it the model saw.

use std::collections::{BTreeSet, HashMap, HashSet};

use adl_diff::{FileDiff, Hunk};
use adl_dossier::{Class, Coverage, Dossier, Finding, Span};
use adl_ecosystems::{Classifier, is_media};
use anyhow::Result;

/// How far a cited line may be from where it should be.
pub const NEAR: u32 = 5;

pub struct ReviewedChange<'a> {
    /// By both of their names. `None` when the dossier has no diff.
    files: Option<HashMap<&'a str, &'a FileDiff<'a>>>,
    /// `None` when nothing says what was shown.
    coverage: Option<Coverage>,
    classes: Classifier,
    pub head: String,
}

impl<'a> ReviewedChange<'a> {
    pub fn of(dossier: &Dossier, files: Option<&'a [FileDiff<'a>]>) -> Result<Self> {
        let by_name = |files: &'a [FileDiff]| {
            let former = files.iter().filter_map(|file| Some((file.former_path()?, file)));
            former.chain(files.iter().map(|file| (file.path(), file))).collect()
        };
        Ok(Self {
            files: files.map(by_name),
            coverage: dossier.get()?,
            classes: Classifier::default().with_measured(dossier.get_or_default()?),
            head: dossier.head()?,
        })
    }

    pub fn has_diff(&self) -> bool {
        self.files.is_some()
    }

    pub fn file(&self, path: &str) -> Option<&'a FileDiff<'a>> {
        self.files.as_ref()?.get(path).copied()
    }

    /// The changed file that a model means, when it adds a prefix or drops the folders.
    pub fn path_meant_by(&self, written: &str) -> String {
        let written = written.trim().trim_matches('`').trim_start_matches("./");
        let unprefixed = ["a/", "b/", "/"].iter().find_map(|prefix| written.strip_prefix(prefix));
        let ending = format!("/{written}");
        let mut endings = self.files.iter().flatten().filter(|(path, _)| path.ends_with(&ending));
        let only_ending =
            endings.next().filter(|_| endings.next().is_none()).map(|(_, file)| *file);
        let file = self.file(written).or_else(|| self.file(unprefixed?)).or(only_ending);
        let file = file.or_else(|| self.file(&written.replace('\\', "/")));
        file.map_or(written, FileDiff::path).to_owned()
    }

    pub fn is_docs_only(&self) -> bool {
        let is_docs = |path: &&str| self.classes.classify(path) == Class::Docs;
        self.files.as_ref().is_some_and(|files| !files.is_empty() && files.keys().all(is_docs))
    }

    /// Source files that neither this review nor an earlier one saw in full.
    pub fn unseen_code(&self) -> Vec<&str> {
        let Some(coverage) = &self.coverage else { return Vec::new() };
        let seen: HashSet<&str> =
            coverage.shown.iter().chain(&coverage.unchanged).map(|p| &**p).collect();
        let changed = self.files.iter().flatten().map(|(_, file)| file.path());
        let unlisted = changed.filter(|path| !seen.contains(path));
        let unseen: BTreeSet<&str> =
            coverage.omitted.iter().map(|p| &**p).chain(unlisted).collect();
        let is_code = |path: &&str| {
            let is_picture = is_media(path) && self.file(path).is_none_or(|file| file.binary);
            self.classes.classify(path) == Class::Src
                && !is_picture
                && !self.holds_credentials(path)
        };
        unseen.into_iter().filter(is_code).collect()
    }

    /// No review will ever see such a file, so it withholds nothing. A guardrail tells the person.
    fn holds_credentials(&self, path: &str) -> bool {
        self.file(path).and_then(|file| file.hidden).is_some_and(|why| why.is_credentials())
    }

    /// Whether this review saw the whole of this file's change.
    pub fn shows(&self, path: &str) -> bool {
        match &self.coverage {
            Some(coverage) => coverage.shown.iter().any(|shown| shown == path),
            None => self.file(path).is_some(),
        }
    }

    pub fn shows_everything(&self) -> bool {
        self.coverage.as_ref().is_none_or(|coverage| {
            let is_never_shown = |path: &String| {
                self.classes.classify(path) == Class::Generated || self.holds_credentials(path)
            };
            coverage.unchanged.is_empty() && coverage.omitted.iter().all(is_never_shown)
        })
    }

    /// Whether a finding cites a part of the diff that the model saw.
    pub fn locates(&self, finding: &Finding) -> bool {
        let Some(file) = self.file(&finding.path) else { return false };
        let Some(cited) = cited(finding) else { return self.shows(file.path()) };
        let is_near = |start: u32, end: u32| {
            start <= cited.end.saturating_add(NEAR) && cited.start <= end.saturating_add(NEAR)
        };
        if !self.shows(file.path()) {
            let excerpts = self.coverage.iter().flat_map(|coverage| &coverage.excerpts);
            let mut seen =
                excerpts.filter(|part| part.path == file.path()).flat_map(|part| &part.spans);
            return seen.any(|span| is_near(span.start, span.end));
        }
        let holds = |hunk: &Hunk| {
            let sides = [(hunk.old_start, hunk.old_len), (hunk.new_start, hunk.new_len)];
            sides
                .into_iter()
                .any(|(start, len)| is_near(start, start.saturating_add(len.saturating_sub(1))))
        };
        file.hunks.is_empty() || file.hunks.iter().any(holds)
    }

    /// Whether a comment can stand on a finding's lines.
    pub fn anchors(&self, finding: &Finding) -> bool {
        self.cited_lines(finding).is_some()
    }

    /// The new text of a finding's lines, when they all lie in one hunk.
    pub fn cited_lines(&self, finding: &Finding) -> Option<Vec<&'a [u8]>> {
        let Span { start, end } = cited(finding)?;
        let holds = |hunk: &&Hunk| {
            hunk.new_start <= start && end < hunk.new_start.saturating_add(hunk.new_len)
        };
        let hunk = self.file(&finding.path)?.hunks.iter().find(holds)?;
        let lines =
            hunk.lines().filter(|line| line.new_line.is_some_and(|n| (start..=end).contains(&n)));
        Some(lines.map(|line| line.text).collect())
    }
}

fn cited(finding: &Finding) -> Option<Span> {
    let start = finding.line?;
    Some(Span { start, end: finding.end_line.unwrap_or(start).max(start) })
}
