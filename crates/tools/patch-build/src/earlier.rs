//! Lets a reply build on the edits of the turns before it.

use std::collections::BTreeSet;

use adl_diff::{FileDiff, Mode};
use adl_dossier::{Coverage, Span};
use adl_git::{Repo, Tree};
use adl_replies::{Change, Edit};
use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::{Files, commit, edit};

/// The last candidate, with these files as the head has them.
pub fn reverted(repo: &Repo, head: &mut Tree, last: &str, paths: &[String]) -> Result<String> {
    let mut files = Files::new();
    for path in repo.changed_paths(&head.commit, last)? {
        if !paths.iter().any(|asked| asked.trim_start_matches("./") == path) {
            continue;
        }
        let original = match head.entry(&path)?.filter(|entry| !entry.is_folder()) {
            Some(entry) => {
                let missing = || format!("object {} is missing; fetch it", entry.id);
                Some((Mode(entry.mode), head.content(&entry)?.with_context(missing)?))
            }
            None => None,
        };
        files.insert(path, original);
    }
    match files.is_empty() {
        true => Ok(last.to_owned()),
        false => commit::write(repo, &head.commit, last, &files, ""),
    }
}

/// The files whose edits are a new version of the earlier ones: they do not fit the last candidate,
/// they fit the head, and their blocks span all that was changed before, so nothing else is lost.
pub fn redone(head: &mut Tree, last: &mut Tree, edits: &[Edit]) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for path in edits.iter().map(|edit| &edit.path).collect::<BTreeSet<_>>() {
        let changes = || edits.iter().filter(|edit| edit.path == *path).map(|edit| &edit.change);
        let blocks = changes().map(|change| match change {
            Change::Replace { search, replace } => Some((search.as_str(), replace.as_str())),
            _ => None,
        });
        let is_redone = match (head.regular_file(path)?, last.regular_file(path)?, blocks.collect())
        {
            (Some(_), None, _) => changes().all(|change| *change == Change::Delete),
            (Some(old), Some(now), Some::<Vec<_>>(blocks)) => {
                old != now
                    && edit::replace(&now, &blocks, None).is_err()
                    && differs_only_within(&old, &now, &blocks)
            }
            _ => false,
        };
        paths.extend(is_redone.then(|| path.clone()));
    }
    Ok(paths)
}

/// Whether `now` still holds, in order, all of `old` that lies outside the blocks' SEARCH texts.
fn differs_only_within(old: &[u8], now: &[u8], blocks: &[(&str, &str)]) -> bool {
    const GAP: &str = "\u{1}\n";
    let gaps: Vec<_> = blocks.iter().map(|(search, _)| (*search, GAP)).collect();
    let Ok(around) = edit::replace(old, &gaps, None) else { return false };
    let pieces: Vec<&[u8]> = around.split_str(GAP.trim_end()).map(<[u8]>::trim_ascii).collect();
    let [first, between @ .., last] = &pieces[..] else { return false };
    let rest = now.trim_ascii().strip_prefix(*first).and_then(|rest| rest.strip_suffix(*last));
    let after = |rest: &[u8], piece: &[u8]| Some(rest.find(piece)? + piece.len());
    rest.and_then(|rest| {
        between.iter().try_fold(0, |at, piece| Some(at + after(&rest[at..], piece)?))
    })
    .is_some()
}

/// `coverage` numbers the head's lines. This numbers the candidate's, and counts those that the
/// model wrote as seen.
pub fn seen_since(mut coverage: Coverage, edited: &[FileDiff]) -> Coverage {
    for file in edited {
        if is_new(file) {
            coverage.shown.push(file.path().to_owned());
        }
        for excerpts in coverage.excerpts.iter_mut().filter(|it| it.path == file.path()) {
            let seen = excerpts.spans.iter().map(|span| span.end.saturating_add(file.added as u32));
            let end = seen.chain(file.lines().filter_map(|line| line.new_line)).max().unwrap_or(0);
            let lines = (1..=end).zip(file.origins());
            let lines = lines.filter(|(_, origin)| origin.is_none_or(|old| excerpts.holds(old)));
            excerpts.spans = Span::joined(lines.map(|(line, _)| Span::of_line(line)));
        }
    }
    coverage
}

/// A file that the model made itself, it may make anew.
pub fn allowing_remakes(edits: &[Edit], edited: &[FileDiff]) -> Vec<Edit> {
    let is_own = |path: &str| edited.iter().any(|file| is_new(file) && file.path() == path);
    let allowed = |edit: &Edit| match &edit.change {
        Change::Create(text) if is_own(&edit.path) => {
            Edit { path: edit.path.clone(), change: Change::Whole(text.clone()) }
        }
        _ => edit.clone(),
    };
    edits.iter().map(allowed).collect()
}

fn is_new(file: &FileDiff) -> bool {
    file.new_path.is_some() && file.new_path != file.old_path
}

#[test]
fn a_new_version_of_an_edit_may_not_drop_another() {
    let (old, blocks) = (b"a\nb\nc\nd\ne\n", [("b\n", "x\n"), ("e\n", "y\n")]);
    assert!(differs_only_within(old, b"a\nB\nB\nc\nd\n", &blocks));
    assert!(!differs_only_within(old, b"a\nB\nc\nD\ne\n", &blocks));
    assert!(!differs_only_within(old, b"new\na\nB\nc\nd\ne\n", &blocks));
}
