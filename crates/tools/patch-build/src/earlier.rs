//! Lets a reply build on the edits of the turns before it.

use adl_diff::{FileDiff, Mode};
use adl_dossier::{Coverage, Span};
use adl_git::{Repo, Tree};
use adl_replies::{Change, Edit};
use anyhow::{Context, Result};

use crate::{Files, commit};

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
