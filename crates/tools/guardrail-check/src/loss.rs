//! What a patch removes for good: not moved, not reformatted, and not allowed by name.

use std::collections::{HashMap, HashSet};

use adl_diff::LineKind;
use adl_ecosystems::Class;
use adl_syntax::{Lines, Outline};
use bstr::ByteSlice;

use crate::change::ChangedFile;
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
        let bytes = line.iter().filter(|byte| **byte > b' ').count();
        Self { lines: self.lines + usize::from(bytes > 0), bytes: self.bytes + bytes }
    }
}

/// Each added line, anywhere in the patch, makes up for one removed line like it. `followers` says
/// of each change whether it only follows a rename, and so loses nothing.
pub(crate) fn measure<'a>(
    changes: &'a [ChangedFile<'a>],
    followers: &[bool],
    permissions: &Permissions,
) -> Vec<(&'a ChangedFile<'a>, Amount)> {
    let mut gained: HashMap<Vec<u8>, usize> = HashMap::new();
    let written = changes.iter().filter(|change| change.class != Class::Generated);
    for (_, text) in written.flat_map(|change| &change.added) {
        *gained.entry(fingerprint(text)).or_default() += 1;
    }
    let mut losses = Vec::new();
    for (change, &follows_rename) in changes.iter().zip(followers) {
        let can_lose =
            change.diff.removed > 0 && !change.is_new() && change.class != Class::Generated;
        if !can_lose || follows_rename {
            continue;
        }
        let allowed = allowed_lines(change, permissions);
        let is_allowed = |line: usize| {
            permissions.is_audited(change.old_path(), line)
                || allowed.iter().any(|lines| lines.contains(line))
        };
        let mut loss = Amount::default();
        for line in change.diff.lines().filter(|line| line.kind == LineKind::Removed) {
            if line.old_line.is_some_and(|line| is_allowed(line as usize)) {
                continue;
            }
            match gained.get_mut(&fingerprint(line.text)) {
                Some(left @ 1..) => *left -= 1,
                _ => loss = loss.plus(line.text),
            }
        }
        losses.push((change, loss));
    }
    losses
}

/// The names and lines of the definitions and test cases that the file no longer has.
fn gone(change: &ChangedFile) -> Vec<(String, Lines)> {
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

fn allowed_lines(change: &ChangedFile, permissions: &Permissions) -> Vec<Lines> {
    let is_allowed = |(name, _): &(String, Lines)| {
        let bare = name.rsplit_once('.').map(|(_, bare)| bare);
        permissions.allow_name(name) || bare.is_some_and(|bare| permissions.allow_name(bare))
    };
    gone(change).into_iter().filter(is_allowed).map(|(_, lines)| lines).collect()
}

/// The loss of a file or of much of it, with what a reader needs to tell whether it was asked for.
pub(crate) fn liftable(change: &ChangedFile) -> Liftable {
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
fn fingerprint(line: &[u8]) -> Vec<u8> {
    let is_kept = |byte: &u8| !byte.is_ascii_whitespace() && !b"'\";,".contains(byte);
    line.iter().copied().filter(is_kept).collect()
}
