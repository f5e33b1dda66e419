//! A patch as the rules see it: each file's two sides, parsed once.

use std::collections::HashSet;
use std::sync::OnceLock;

use adl_classify::Class;
use adl_diff::{FileDiff, LineKind, Status};
use adl_syntax::{Language, Lines, Outline, Unreadable};

use crate::brief::Brief;
use crate::loss::{self, Loss};
use crate::snapshot::Snapshot;

/// Folders whose files are often wrong on purpose.
const SAMPLE_FOLDERS: [&str; 12] = [
    "fixture",
    "testdata",
    "test-data",
    "test_data",
    "snapshot",
    "template",
    "corpus",
    "golden",
    "compile-fail",
    "compile_fail",
    "baselines",
    "testcases",
];

pub(crate) struct Patch<'a> {
    pub changes: &'a [Change<'a>],
    pub brief: &'a Brief,
    /// The repository with the patch applied; `None` with `--diff-only`.
    pub snapshot: Option<Snapshot<'a>>,
    losses: OnceLock<Vec<Loss>>,
}

impl<'a> Patch<'a> {
    pub fn new(
        changes: &'a [Change<'a>],
        brief: &'a Brief,
        snapshot: Option<Snapshot<'a>>,
    ) -> Self {
        Self { changes, brief, snapshot, losses: OnceLock::new() }
    }

    /// Each change to a file that the model did not see, with whether the prompt said that it was left out.
    pub fn unseen(&self) -> impl Iterator<Item = (&Change<'a>, bool)> {
        self.changes.iter().filter(|change| change.diff.old_path.is_some()).filter_map(|change| {
            let (coverage, path) = (self.brief.coverage.as_ref()?, change.old_path());
            let is_in = |paths: &[String]| paths.iter().any(|known| known == path);
            // Edits to an excerpt were held to its lines when they were applied.
            let is_allowed = match change.is_deleted() {
                true => self.brief.intent.allows_removing_file(path),
                false => coverage.excerpts.iter().any(|excerpts| excerpts.path == path),
            };
            (!is_allowed && !is_in(&coverage.shown)).then(|| (change, is_in(&coverage.omitted)))
        })
    }

    /// Each change with what it removes for good.
    pub fn losses(&self) -> impl Iterator<Item = (&Change<'a>, &Loss)> {
        self.changes
            .iter()
            .zip(self.losses.get_or_init(|| loss::measure(self.changes, &self.brief.intent)))
    }
}

/// A file's contents before and after, or why they are not known. An absent side is empty.
pub(crate) type Sides = Result<(Vec<u8>, Vec<u8>), String>;

pub(crate) struct Change<'a> {
    pub diff: &'a FileDiff<'a>,
    pub path: &'a str,
    pub class: Class,
    /// Each added line's number and text, without its line end.
    pub added: Vec<(usize, &'a [u8])>,
    pub sides: Sides,
    /// `None` unless this is hand-written source in a known language.
    pub outlines: Option<Result<(Outline, Outline), String>>,
}

impl<'a> Change<'a> {
    pub fn new(diff: &'a FileDiff<'a>, class: Class, sides: Sides) -> Self {
        let added = diff.lines().filter(|line| line.kind == LineKind::Added);
        let added = added.filter_map(|line| {
            Some((line.new_line? as usize, line.text.strip_suffix(b"\r").unwrap_or(line.text)))
        });
        let mut change =
            Self { diff, path: diff.path(), class, added: added.collect(), sides, outlines: None };
        if class != Class::Generated
            && change.is_regular()
            && Language::of(change.old_path()).or(Language::of(change.path)).is_some()
        {
            change.outlines = Some(change.parse());
        }
        change
    }

    fn parse(&self) -> Result<(Outline, Outline), String> {
        let (old, new) = self.sides.as_ref()?;
        let alone = |path, source: &[u8]| match adl_syntax::outline(path, source) {
            Err(Unreadable::UnknownLanguage) => Ok(Outline::default()),
            read => read,
        };
        let read = if !old.is_empty() && Language::of(self.old_path()) == Language::of(self.path) {
            adl_syntax::outline_change(self.path, old, new)
        } else {
            alone(self.old_path(), old).and_then(|old| Ok((old, alone(self.path, new)?)))
        };
        read.map_err(|why| why.to_string())
    }

    pub fn old_path(&self) -> &'a str {
        self.diff.old_path.as_deref().unwrap_or(self.path)
    }

    /// The path, and for a rename the path that it leaves.
    pub fn touched_paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        std::iter::once(self.path)
            .chain(self.diff.former_path().filter(|_| self.diff.status != Status::Copied))
    }

    pub fn is_new(&self) -> bool {
        matches!(self.diff.status, Status::Added | Status::Copied)
    }

    pub fn is_deleted(&self) -> bool {
        self.diff.status == Status::Deleted
    }

    pub fn is_regular(&self) -> bool {
        [self.diff.old_mode, self.diff.new_mode].into_iter().flatten().all(|mode| mode.is_regular())
    }

    /// Whether this lies where projects keep input that is wrong on purpose.
    pub fn is_sample(&self) -> bool {
        let path = self.path.to_ascii_lowercase();
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let is_listed = |part: &str| {
            SAMPLE_FOLDERS.iter().any(|sample| {
                part.trim_matches('_')
                    .strip_prefix(sample)
                    .is_some_and(|rest| matches!(rest, "" | "s"))
            })
        };
        let is_test_input = self.class == Class::Test
            && (["invalid", "malformed", "broken"].iter().any(|word| name.contains(word))
                && Language::of(name).is_none()
                || folder.split('/').any(|part| matches!(part, "fail" | "resources" | "data"))
                || folder.contains("tests/ui") && name.ends_with(".rs"));
        is_test_input || folder.split('/').any(is_listed)
    }

    pub fn parsed(&self) -> Option<(&Outline, &Outline)> {
        self.outlines.as_ref()?.as_ref().ok().map(|(old, new)| (old, new))
    }

    /// The first added line within `lines`.
    pub fn first_added_in(&self, lines: Lines) -> Option<usize> {
        let at = self.added.partition_point(|&(line, _)| line < lines.start);
        self.added.get(at).map(|&(line, _)| line).filter(|&line| line <= lines.end)
    }

    pub fn is_in_text_block(&self, line: usize) -> bool {
        let Some((_, new)) = self.parsed() else { return false };
        let before = new.text_blocks.partition_point(|block| block.start < line);
        before.checked_sub(1).is_some_and(|last| line <= new.text_blocks[last].end)
    }

    /// Where a line of the old file is in the new one, or would be had it stayed.
    pub fn new_line_of(&self, old_line: usize) -> usize {
        let hunks = &self.diff.hunks;
        let Some(hunk) =
            hunks[..hunks.partition_point(|hunk| hunk.old_start as usize <= old_line)].last()
        else {
            return old_line;
        };
        // A side of length 0 gives the line before the hunk as its start.
        let (mut old, mut new) = (
            hunk.old_start as usize + usize::from(hunk.old_len == 0),
            hunk.new_start as usize + usize::from(hunk.new_len == 0),
        );
        for line in hunk.lines() {
            if old >= old_line && line.kind != LineKind::Added {
                break;
            }
            old += usize::from(line.kind != LineKind::Added);
            new += usize::from(line.kind != LineKind::Removed);
        }
        (new + old_line).saturating_sub(old).max(1)
    }

    /// The line to report for something that stood at `old_line`; `None` when the whole file is gone.
    pub fn place_of_removed(&self, old_line: usize) -> Option<usize> {
        let length = self
            .sides
            .as_ref()
            .map_or(usize::MAX, |(_, new)| bstr::ByteSlice::lines(&new[..]).count());
        (!self.is_deleted()).then(|| self.new_line_of(old_line).min(length).max(1))
    }

    /// The line to report for the change as a whole.
    pub fn first_line(&self) -> Option<usize> {
        let first = self.diff.lines().find(|line| line.kind != LineKind::Context)?;
        first
            .new_line
            .map(|line| line as usize)
            .or_else(|| self.place_of_removed(first.old_line? as usize))
    }

    /// The words of the new file when part of it did not parse: whatever they name may be in that part.
    pub fn words_in_doubt(&self) -> HashSet<&str> {
        let (Some((_, outline)), Ok((_, new))) = (self.parsed(), &self.sides) else {
            return HashSet::new();
        };
        let text = if outline.errors.is_empty() { &[][..] } else { new };
        text.utf8_chunks().flat_map(|chunk| crate::intent::words(chunk.valid())).collect()
    }
}
