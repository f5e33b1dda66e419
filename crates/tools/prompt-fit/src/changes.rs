//! A diff as a model reads it: one header a file, and each line with its number.
//!
//! A line of content starts with a digit or a space, so it cannot pass for a header or a marker.

use std::cell::OnceCell;
use std::fmt::Write;

use adl_diff::{FileDiff, Hunk, LineKind, Mode, Status};
use adl_dossier::{Class, Range};
use adl_ecosystems::Classifier;
use adl_runner::{Run, unreadable};
use anyhow::Result;

use crate::untrusted::{code, label};

/// An unchanged line is only there to orient the reader.
const CONTEXT_CHARS: usize = 200;

/// Hands `with` the dossier's changes: code, then tests, then docs, each in git's order.
pub(crate) fn with_changes<T>(run: &Run, with: impl FnOnce(Vec<Change>) -> Result<T>) -> Result<T> {
    let diff =
        run.dossier.diff()?.ok_or_else(|| unreadable("the dossier has no `diff`; pipe one in"))?;
    // A dossier that was written by hand, or by an earlier release, may still hold such a file.
    let diff = run
        .repo
        .hide_files(diff.into_owned(), sides(run)?.as_ref().map(|[base, head]| [&**base, head]))?;
    let diff = adl_diff::clean(&diff);
    let files = adl_diff::parse(&diff).map_err(unreadable)?;
    let measured = Classifier::default().with_measured(run.dossier.get_or_default()?);
    let mut changes: Vec<Change> = files
        .iter()
        .map(|file| Change { file, class: measured.classify(file.path()), hunks: OnceCell::new() })
        .collect();
    changes.sort_by_key(|change| change.class);
    with(changes)
}

/// The commits that the diff lies between, if they are here.
fn sides(run: &Run) -> Result<Option<[String; 2]>> {
    let Range { base, head, .. } = run.dossier.get_or_default()?;
    let commit = |name: &str| run.repo.commit(name).ok().flatten();
    Ok(base.and_then(|base| Some([commit(&base)?, commit(&head)?])))
}

pub(crate) struct Change<'a> {
    pub file: &'a FileDiff<'a>,
    pub class: Class,
    hunks: OnceCell<Vec<String>>,
}

impl<'a> Change<'a> {
    pub fn path(&self) -> &'a str {
        self.file.path()
    }

    /// Why the file is named but never shown, if it is.
    pub fn only_named(&self) -> Option<&'static str> {
        match (self.file.hidden, self.class) {
            (Some(hidden), _) => Some(hidden.reason()),
            (_, Class::Generated) => Some("generated"),
            _ if self.file.binary => Some("binary"),
            _ => None,
        }
    }

    pub fn header(&self) -> String {
        let file = self.file;
        let former = label(file.former_path().unwrap_or_default());
        let mut facts = match file.status {
            Status::Added => vec!["new".to_owned()],
            Status::Deleted => vec!["deleted".to_owned()],
            Status::Renamed => vec![format!("renamed from {former}")],
            Status::Copied => vec![format!("copied from {former}")],
            Status::Modified => Vec::new(),
        };
        match (file.old_mode, file.new_mode) {
            (_, Some(Mode::SYMLINK)) => facts.push("symlink".into()),
            (_, Some(Mode::SUBMODULE)) => facts.push("submodule".into()),
            (Some(old), Some(new)) if old != new => facts.push(format!("mode {old} to {new}")),
            (None, Some(Mode::EXECUTABLE)) => facts.push("executable".into()),
            _ => {}
        }
        // Carriage returns are not shown, so a change to them has to be said.
        let ends_in_cr =
            |kind| file.lines().find(|line| line.kind == kind).map(|l| l.text.ends_with(b"\r"));
        match (ends_in_cr(LineKind::Removed), ends_in_cr(LineKind::Added)) {
            (Some(false), Some(true)) => facts.push("LF to CRLF".into()),
            (Some(true), Some(false)) => facts.push("CRLF to LF".into()),
            _ => {}
        }
        let facts =
            if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) };
        format!("File: {}{facts}\n", label(self.path()))
    }

    /// Each hunk as its `@@` line and then one line for each of its own.
    pub fn hunks(&self) -> &[String] {
        self.hunks.get_or_init(|| self.file.hunks.iter().map(numbered).collect())
    }

    pub fn whole(&self) -> String {
        self.header() + &self.hunks().concat()
    }
}

fn numbered(hunk: &Hunk) -> String {
    let first_line = hunk.raw.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let first_line = String::from_utf8_lossy(first_line);
    let enclosing = first_line.splitn(3, "@@").nth(2).unwrap_or_default().trim_end();
    let mut shown = format!("@@{}\n", clipped(&code(enclosing)));

    // Cleaned as one text, because a secret can span lines.
    let content: Vec<u8> =
        hunk.lines().flat_map(|line| [line.text, b"\n"]).flatten().copied().collect();
    let content = code(&String::from_utf8_lossy(&content));
    for (line, text) in hunk.lines().zip(content.split('\n').chain(std::iter::repeat(""))) {
        let number = line.new_line.unwrap_or_default();
        let ending = if line.newline { "" } else { " [no newline at end of file]" };
        let _ = match line.kind {
            LineKind::Added => writeln!(shown, "{number} +{text}{ending}"),
            LineKind::Removed => writeln!(shown, " -{text}{ending}"),
            LineKind::Context => writeln!(shown, "{number}  {}", clipped(text)),
        };
    }
    shown
}

fn clipped(line: &str) -> String {
    match line.char_indices().nth(CONTEXT_CHARS) {
        Some((cut, _)) => format!("{}…[+{} chars]", &line[..cut], line[cut..].chars().count()),
        None => line.to_owned(),
    }
}
