//! What a patch removes for good: not moved, not reformatted, and not allowed by name.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};

use adl_diff::LineKind;
use adl_ecosystems::Class;
use adl_syntax::{Lines, Outline};
use bstr::ByteSlice;

use crate::change::Change;
use crate::patch::Patch;
use crate::permissions::{Liftable, Permissions};

/// How many lost definitions a refusal names.
const MAX_NAMED: usize = 12;

/// An amount of text, blank lines and spaces aside.
#[derive(Clone, Copy, Default)]
pub(crate) struct Amount {
    pub lines: usize,
    pub bytes: usize,
}

impl Amount {
    pub fn of(text: &[u8]) -> Self {
        text.lines().fold(Self::default(), Self::plus)
    }

    fn plus(self, line: &[u8]) -> Self {
        let bytes = line.iter().map(|byte| u32::from(*byte > b' ')).sum::<u32>() as usize;
        Self { lines: self.lines + usize::from(bytes > 0), bytes: self.bytes + bytes }
    }
}

/// One loss for each change. Each added line, anywhere in the patch, pays for one removed line like it.
pub(crate) fn measure(patch: &Patch) -> Vec<Amount> {
    let (changes, permissions) = (patch.changes, &patch.brief.permissions);
    if changes.iter().all(|change| change.diff.removed == 0) {
        return vec![Amount::default(); changes.len()];
    }
    let mut gained: HashMap<u64, usize> = HashMap::new();
    for (_, text) in changes
        .iter()
        .filter(|change| change.class != Class::Generated)
        .flat_map(|change| &change.added)
    {
        *gained.entry(fingerprint(text)).or_default() += 1;
    }
    let mut is_paid_for = |text: &[u8]| {
        gained
            .get_mut(&fingerprint(text))
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    };
    let measure_one = |(change, follows_rename): (&Change, &bool)| {
        if change.diff.removed == 0
            || change.is_new()
            || change.class == Class::Generated
            || *follows_rename
        {
            return Amount::default();
        }
        let allowed = allowed_lines(change, permissions);
        let removed = change.diff.lines().filter(|line| line.kind == LineKind::Removed);
        let is_allowed = |line: usize| {
            permissions.is_audited(change.old_path(), line)
                || allowed.iter().any(|lines| lines.contains(line))
        };
        let unasked =
            removed.filter(|line| !line.old_line.is_some_and(|line| is_allowed(line as usize)));
        unasked
            .map(|line| line.text)
            .filter(|text| !is_paid_for(text))
            .fold(Amount::default(), Amount::plus)
    };
    changes.iter().zip(patch.only_follow_renames()).map(measure_one).collect()
}

/// The names and lines of the definitions and test cases that the file no longer has.
fn gone(change: &Change) -> Vec<(String, Lines)> {
    let Some((old, new)) = change.parsed() else { return Vec::new() };
    let all = |outline: &Outline| {
        let definitions = outline.definitions.iter().map(|it| (it.qualified_name(), it.lines));
        definitions.chain(outline.tests.iter().map(|it| (it.name.clone(), it.lines))).collect()
    };
    let (mut gone, left): (Vec<_>, Vec<_>) = (all(old), all(new));
    let mut seen: HashSet<String> = left.into_iter().map(|(name, _)| name).collect();
    gone.retain(|(name, _)| seen.insert(name.clone()));
    gone
}

fn allowed_lines(change: &Change, permissions: &Permissions) -> Vec<Lines> {
    let is_allowed = |(name, _): &(String, Lines)| {
        let bare = name.rsplit_once('.').map(|(_, bare)| bare);
        permissions.allow_name(name) || bare.is_some_and(|bare| permissions.allow_name(bare))
    };
    gone(change).into_iter().filter(is_allowed).map(|(_, lines)| lines).collect()
}

/// The loss of a file or of much of it, with what a reader needs to tell whether it was asked for.
pub(crate) fn liftable(change: &Change) -> Liftable {
    let path = change.old_path();
    let gone = gone(change);
    let mut names: Vec<_> =
        gone.iter().take(MAX_NAMED).map(|(name, _)| format!("`{name}`")).collect();
    names.extend((gone.len() > MAX_NAMED).then(|| format!("and {} more", gone.len() - MAX_NAMED)));
    let mut does = format!("removes or rewrites much of the file `{path}`");
    if !names.is_empty() {
        does += &format!(", and these are gone from it: {}", names.join(", "));
    }
    Liftable::within(change, path, None, does)
}

/// The same for lines that a formatter could turn into each other.
fn fingerprint(line: &[u8]) -> u64 {
    let kept: Vec<u8> = line
        .iter()
        .copied()
        .filter(|byte| !byte.is_ascii_whitespace() && !matches!(byte, b'\'' | b'"' | b';' | b','))
        .collect();
    let mut hasher = DefaultHasher::new();
    hasher.write(&kept);
    hasher.finish()
}
