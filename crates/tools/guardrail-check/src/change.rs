//! One file of a patch: its two sides, parsed once, and where its lines went.

use std::collections::HashSet;
use std::sync::OnceLock;

use adl_diff::{FileDiff, LineKind, Status};
use adl_ecosystems::{Class, Classifier};
use adl_syntax::{Language, Lines, Outline, Tokens, Unreadable, words};
use bstr::ByteSlice;

use crate::arguments::Profile;
use crate::contents::Contents;

/// Folders whose files are often wrong on purpose, without a plural's `s`.
#[rustfmt::skip]
const SAMPLE_FOLDERS: [&str; 11] = [
    "fixture", "testdata", "test-data", "test_data", "snapshot", "corpus", "golden", "compile-fail", "compile_fail",
    "baseline", "testcase",
];

pub(crate) struct ChangedFile<'a> {
    pub diff: &'a FileDiff<'a>,
    pub path: &'a str,
    pub language: Option<&'static Language>,
    pub class: Class,
    /// The class of the path that it had before.
    pub old_class: Class,
    /// A machine's patch gave it this path.
    pub is_named_by_machine: bool,
    /// Each added line's number and text, without its line end.
    pub added: Vec<(usize, &'a [u8])>,
    pub contents: Contents,
    /// `None` unless this is hand-written source in a known language.
    pub outlines: Option<Result<(Outline, Outline), String>>,
    /// The old and the new side's, read when a rule first asks.
    pub tokens: [OnceLock<Vec<(usize, Tokens)>>; 2],
    new_length: usize,
    places: Vec<LinePlace>,
    old_line_ends: Vec<usize>,
}

/// An old line in or just after a hunk, and its place in the new file.
struct LinePlace {
    old: usize,
    new: usize,
    removed: bool,
}

fn places(diff: &FileDiff) -> Vec<LinePlace> {
    let mut places = Vec::new();
    for hunk in &diff.hunks {
        // A side of length 0 gives the line before the hunk as its start.
        let mut old = hunk.old_start as usize + usize::from(hunk.old_len == 0);
        let mut new = hunk.new_start as usize + usize::from(hunk.new_len == 0);
        for kind in hunk.lines().map(|line| line.kind) {
            let removed = kind == LineKind::Removed;
            if kind != LineKind::Added {
                places.push(LinePlace { old, new, removed });
                old += 1;
            }
            new += usize::from(!removed);
        }
        places.push(LinePlace { old, new, removed: false });
    }
    places
}

impl<'a> ChangedFile<'a> {
    pub fn new(
        diff: &'a FileDiff<'a>,
        contents: Contents,
        classifier: &Classifier,
        profile: Profile,
    ) -> Self {
        let (path, old_path) = (diff.path(), diff.old_path.as_deref().unwrap_or(diff.path()));
        // A machine picks its files' names, so no name may spare one of them from the rules.
        let class_of = |path: &str| match profile {
            Profile::Write => classifier.classify_as_written(path),
            Profile::Review => classifier.classify(path),
        };
        let added = diff.lines().filter(|line| line.kind == LineKind::Added).filter_map(|line| {
            Some((line.new_line? as usize, line.text.strip_suffix(b"\r").unwrap_or(line.text)))
        });
        let has_new_path =
            matches!(diff.status, Status::Added | Status::Copied) || old_path != path;
        let mut change = Self {
            diff,
            path,
            language: Language::of(path),
            class: class_of(path),
            old_class: class_of(old_path),
            is_named_by_machine: profile == Profile::Write && has_new_path,
            added: added.collect(),
            new_length: contents.as_ref().map_or(usize::MAX, |(_, new)| new.lines().count()),
            old_line_ends: contents.iter().flat_map(|(old, _)| old.find_iter("\n")).collect(),
            contents,
            outlines: None,
            tokens: Default::default(),
            places: places(diff),
        };
        let is_source = change.language.or(Language::of(old_path)).is_some();
        if is_source && change.class != Class::Generated && change.is_regular() {
            change.outlines = Some(change.parse());
        }
        change
    }

    fn parse(&self) -> Result<(Outline, Outline), String> {
        let (old, new) = self.contents.as_ref()?;
        let read = |path, source: &[u8]| match adl_syntax::outline(path, source) {
            Err(Unreadable::UnknownLanguage) => Ok(Outline::default()),
            read => read.map_err(|why| why.to_string()),
        };
        let (old, new) = rayon::join(|| read(self.old_path(), old), || read(self.path, new));
        Ok((old?, new?))
    }

    /// Whether a test runner would look for cases in it.
    pub fn holds_cases(&self) -> bool {
        self.language.is_some_and(|it| (it.holds_cases)(self.path, self.class == Class::Test))
    }

    /// The same, for the path that it had before.
    pub fn held_cases(&self) -> bool {
        let (path, is_test) = (self.old_path(), self.old_class == Class::Test);
        Language::of(path).is_some_and(|language| (language.holds_cases)(path, is_test))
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

    /// Whether it may be wrong on purpose. A machine cannot make a program so by where it puts it.
    pub fn is_sample(&self) -> bool {
        self.lies_among_samples() && !(self.is_named_by_machine && self.language.is_some())
    }

    /// Whether this lies where projects keep input that is wrong on purpose.
    pub fn lies_among_samples(&self) -> bool {
        let path = self.path.to_ascii_lowercase();
        let (folder, name) = adl_text::paths::split(&path);
        let is_under = |names: &[&str]| {
            folder.split('/').any(|part| {
                names.contains(&part.trim_matches('_').trim_end_matches('s'))
                    || names.contains(&part)
            })
        };
        let is_test = self.class == Class::Test;
        let is_called_wrong =
            ["invalid", "malformed", "broken"].iter().any(|word| name.contains(word));
        match self.language {
            _ if is_under(&SAMPLE_FOLDERS) => true,
            Some(language) => is_test && is_under(language.sample_folders),
            None if is_under(&["template"]) => true,
            None => is_test && (is_under(&["resource", "data"]) || is_called_wrong),
        }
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
        match self.place_at(old_line) {
            Some(place) => (place.new + (old_line - place.old)).max(1),
            None => old_line,
        }
    }

    pub fn removes(&self, old_line: usize) -> bool {
        self.place_at(old_line).is_some_and(|place| place.removed)
    }

    fn place_at(&self, old_line: usize) -> Option<&LinePlace> {
        self.places[..self.places.partition_point(|place| place.old <= old_line)].last()
    }

    pub fn adds(&self, line: usize) -> bool {
        self.first_added_in(Lines { start: line, end: line }).is_some()
    }

    /// Whether the old file has `needle` within these lines.
    pub fn old_lines_contain(&self, lines: Lines, needle: &str) -> bool {
        let Ok((old, _)) = &self.contents else { return false };
        let ends = &self.old_line_ends;
        let offset = |lines_before: usize| {
            lines_before
                .checked_sub(1)
                .map_or(0, |last| ends.get(last).copied().unwrap_or(old.len()))
        };
        old[offset(lines.start - 1)..offset(lines.end)].contains_str(needle)
    }

    /// The line to report for something that stood at `old_line`; `None` when the whole file is gone.
    pub fn place_of_removed(&self, old_line: usize) -> Option<usize> {
        (!self.is_deleted()).then(|| self.new_line_of(old_line).min(self.new_length).max(1))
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
        let (Some((_, outline)), Ok((_, new))) = (self.parsed(), &self.contents) else {
            return HashSet::new();
        };
        let text =
            if outline.errors.is_empty() && outline.unparsed.is_empty() { &[][..] } else { new };
        text.utf8_chunks().flat_map(|chunk| words(chunk.valid())).collect()
    }
}
