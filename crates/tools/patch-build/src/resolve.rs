//! Works out every file's new content in memory, so that all edits apply or none does.

use std::collections::BTreeMap;
use std::ops::Range;

use adl_diff::Mode;
use adl_dossier::Coverage;
use adl_git::{Attributes, Repo, Tree};
use adl_replies::{Change, Edit};
use adl_secrets::REDACTED;
use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::edit::{self, Miss};
use crate::{Files, paths};

const MAX_FILE_BYTES: usize = 16 << 20;

/// Why the edits to one file cannot be made.
pub struct Problem {
    pub path: String,
    pub text: String,
    /// The line that the next prompt should show.
    line: Option<usize>,
    /// The file is there, so showing it would help.
    worth_showing: bool,
}

impl Problem {
    /// What the next prompt should show first, as `path` or `path:line`.
    pub fn wanted_file(&self) -> Option<String> {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        self.worth_showing.then(|| format!("{}{line}", self.path))
    }
}

/// With no `coverage`, as for a reply piped in, every file counts as shown.
pub fn resolve(
    repo: &Repo,
    base: &mut Tree,
    also_hiding: [&str; 2],
    edits: &[Edit],
    coverage: Option<&Coverage>,
) -> Result<Result<Files, Vec<Problem>>> {
    let mut by_path: BTreeMap<&str, Vec<&Change>> = BTreeMap::new();
    for edit in edits {
        by_path.entry(&edit.path).or_default().push(&edit.change);
    }
    let (mut files, mut problems) = (Files::new(), Vec::new());
    let attributes =
        repo.attributes(&[&base.commit, also_hiding[0], also_hiding[1]], by_path.keys().copied())?;
    for (path, mut changes) in by_path {
        changes.dedup();
        let outcome = match paths::unsafe_because(path) {
            Some(why) => Err(refusal(path, &why)),
            None => file(repo, base, path, attributes.of(path), &changes, coverage)?,
        };
        match outcome {
            Ok(Outcome::Same) => {}
            Ok(Outcome::Deleted) => drop(files.insert(path.to_owned(), None)),
            Ok(Outcome::Written(mode, bytes)) => {
                drop(files.insert(path.to_owned(), Some((mode, bytes))))
            }
            Err(found) => problems.extend(found),
        }
    }
    for (path, why) in paths::collisions(base, &files)? {
        problems.extend(refusal(&path, &why));
    }
    Ok(if problems.is_empty() { Ok(files) } else { Err(problems) })
}

enum Outcome {
    Same,
    Deleted,
    Written(Mode, Vec<u8>),
}

const MIXED: &str =
    "a whole file or a DELETE cannot be combined with other blocks for the same file";

fn file(
    repo: &Repo,
    base: &mut Tree,
    path: &str,
    attributes: &Attributes,
    changes: &[&Change],
    coverage: Option<&Coverage>,
) -> Result<Result<Outcome, Vec<Problem>>> {
    let refuse = |why: &str| Ok(Err(refusal(path, why)));
    let (mode, old) = match base.entry(path)? {
        None => (Mode::FILE, None),
        Some(entry) => match Mode(entry.mode) {
            _ if entry.is_folder() => return refuse("it is a folder"),
            Mode::SUBMODULE => return refuse("it is a submodule"),
            _ if changes == [&Change::Delete] => return Ok(Ok(Outcome::Deleted)),
            Mode::SYMLINK => {
                return refuse("it is a symbolic link; edit the file that it points to");
            }
            mode => {
                let missing = || format!("object {} is missing; fetch it", entry.id);
                (mode, Some(base.content(&entry)?.with_context(missing)?))
            }
        },
    };
    let unhidden = |content: &[u8]| match attributes.hides(path, content) {
        None => Ok(()),
        Some(why) => {
            let why = format!("only a person can see or write this file ({})", why.reason());
            Err(refusal(path, &why))
        }
    };
    let new = match &old {
        None => created(path, changes),
        // Before any search, whose answer would tell what the file holds.
        Some(old) => unhidden(old)
            .and_then(|()| edited(path, old, changes, shown(coverage, path).as_deref())),
    };
    let new = match new.and_then(|new| unhidden(&new).map(|()| new)) {
        Ok(new) => new,
        Err(problems) => return Ok(Err(problems)),
    };
    match repo.as_stored(&base.commit, path, attributes, old.as_deref().unwrap_or_default(), new)? {
        Ok(new) if Some(&new) == old.as_ref() => Ok(Ok(Outcome::Same)),
        Ok(new) => Ok(Ok(Outcome::Written(mode, new))),
        Err(why) => refuse(&why),
    }
}

fn created(path: &str, changes: &[&Change]) -> Result<Vec<u8>, Vec<Problem>> {
    match changes {
        [Change::Create(content) | Change::Whole(content)] => Ok(content.as_bytes().to_vec()),
        _ if changes
            .iter()
            .any(|change| matches!(change, Change::Create(_) | Change::Whole(_))) =>
        {
            Err(refusal(path, MIXED))
        }
        _ => Err(refusal(path, "there is no such file; paths start at the repository's root")),
    }
}

fn edited(
    path: &str,
    old: &[u8],
    changes: &[&Change],
    shown: Option<&[Range<usize>]>,
) -> Result<Vec<u8>, Vec<Problem>> {
    if old.len() > MAX_FILE_BYTES {
        return Err(refusal(path, &format!("it is over {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let unseen = |text: &str| {
        vec![Problem { path: path.into(), text: text.into(), line: None, worth_showing: true }]
    };
    let replacements = changes.iter().map(|change| match change {
        Change::Replace { search, replace } => Some((search.as_str(), replace.as_str())),
        _ => None,
    });
    let new = match (changes, replacements.collect::<Option<Vec<_>>>()) {
        ([Change::Create(content)], _) if old.trim_ascii().is_empty() => {
            edit::rewrite(old, content).map_err(|miss| vec![miss])
        }
        ([Change::Create(_)], _) => {
            return Err(unseen("it exists already, and an empty SEARCH only creates a file"));
        }
        (_, replacements) if shown.is_some_and(<[_]>::is_empty) => {
            // Of a long file, the next turn has to show the part that was meant.
            let misses = replacements.and_then(|all| edit::replace(old, &all, shown).err());
            let line = misses.iter().flatten().find_map(|miss| missed(path, miss).line);
            let mut problems = unseen("it was not shown, so it cannot be edited");
            problems[0].line = line;
            return Err(problems);
        }
        ([Change::Whole(_)], _) if shown.is_some() => {
            return Err(unseen(
                "only parts of it were shown, so edit it with SEARCH/REPLACE blocks",
            ));
        }
        ([Change::Whole(content)], _) => edit::rewrite(old, content).map_err(|miss| vec![miss]),
        (_, Some(replacements)) => edit::replace(old, &replacements, shown),
        (_, None) => return Err(refusal(path, MIXED)),
    };
    let new =
        new.map_err(|misses| misses.iter().map(|miss| missed(path, miss)).collect::<Vec<_>>())?;
    if writes_redaction(old, &new) {
        return Err(refusal(
            path,
            &format!("{REDACTED} hides text that must stay; leave that line out of the edit"),
        ));
    }
    Ok(new)
}

/// The model saw a placeholder where the file holds a key, and wrote the placeholder back.
fn writes_redaction(old: &[u8], new: &[u8]) -> bool {
    new.find_iter(REDACTED).count() > old.find_iter(REDACTED).count() && {
        let old = old.to_str_lossy();
        adl_secrets::redact(&old) != old
    }
}

/// The lines of `path`, from 0, that the model saw; `None` when it saw them all.
fn shown(coverage: Option<&Coverage>, path: &str) -> Option<Vec<Range<usize>>> {
    let coverage = coverage.filter(|coverage| !coverage.shown.iter().any(|shown| shown == path))?;
    let spans =
        coverage.excerpts.iter().filter(|file| file.path == path).flat_map(|file| &file.spans);
    Some(spans.map(|span| span.start.saturating_sub(1) as usize..span.end as usize).collect())
}

fn missed(path: &str, miss: &Miss) -> Problem {
    let line = match miss {
        Miss::NotFound(nearest) => nearest.first().map(|(line, _)| *line),
        Miss::Unshown(line) => Some(*line),
        _ => None,
    };
    Problem { path: path.into(), text: miss.to_string(), line, worth_showing: true }
}

fn refusal(path: &str, text: &str) -> Vec<Problem> {
    vec![Problem { path: path.into(), text: text.into(), line: None, worth_showing: false }]
}
