//! Gives a decision record the next free number when the base branch has taken its own.
//!
//! This is done to the branch before the merge, so only lines that the branch wrote can change.

use std::collections::{BTreeSet, HashSet};

use adl_git::{Objects, Repo};
use anyhow::Result;

use crate::parents::Parents;
use crate::rules::Rules;
use crate::trees;

pub(crate) struct Renumbered {
    /// The branch with its records renumbered.
    pub commit: String,
    pub new_paths: Vec<String>,
}

/// `0007-use-queues.md`
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Record {
    number: u64,
    digits: String,
    rest: String,
}

struct Move {
    from: Record,
    to: u64,
    old_path: String,
    new_path: String,
}

pub(crate) fn branch(repo: &Repo, parents: &Parents, rules: &Rules) -> Result<Renumbered> {
    let mut objects = repo.objects()?;
    let mut branch = Renumbered { commit: parents.ours.clone(), new_paths: Vec::new() };
    for folder in &rules.decisions.0 {
        let moves = clashes(&mut objects, parents, folder)?;
        if !moves.is_empty() {
            let files = rewritten(repo, &parents.fork, &branch.commit, &moves, rules)?;
            let tree = trees::with_files(repo, &branch.commit, &files)?;
            branch.commit = repo.commit_tree(&tree, &[&branch.commit], "Renumber")?;
            branch.new_paths.extend(moves.into_iter().map(|moved| moved.new_path));
        }
    }
    Ok(branch)
}

fn clashes(objects: &mut Objects, parents: &Parents, folder: &str) -> Result<Vec<Move>> {
    let mut list = |commit: &str| records(objects, commit, folder);
    let (fork, ours, theirs) = (list(&parents.fork)?, list(&parents.ours)?, list(&parents.theirs)?);
    let is_new = |record: &&Record| !fork.iter().any(|old| old.number == record.number);
    let is_taken =
        |record: &&Record| theirs.difference(&ours).any(|other| other.number == record.number);
    let highest = ours.union(&theirs).map(|record| record.number).max().unwrap_or(0);
    let clashing = ours.difference(&theirs).filter(is_new).filter(is_taken);
    let moved = |(from, to): (&Record, u64)| {
        let Record { digits, rest, .. } = from;
        let new_path = format!("{folder}/{to:0width$}{rest}", width = digits.len());
        Move { from: from.clone(), to, old_path: format!("{folder}/{digits}{rest}"), new_path }
    };
    Ok(clashing.zip(highest + 1..).map(moved).collect())
}

/// The moved records, and the files in which a line of the branch's cites one.
fn rewritten(
    repo: &Repo,
    fork: &str,
    ours: &str,
    moves: &[Move],
    rules: &Rules,
) -> Result<Vec<(String, Option<String>)>> {
    let (mut objects, mut files) = (repo.objects()?, Vec::new());
    for path in repo.changed_paths(fork, ours)? {
        let mut read = |commit: &str| trees::text(&mut objects, &format!("{commit}:{path}"));
        let (Some(text), old) = (read(ours)?, read(fork)?.unwrap_or_default()) else {
            continue;
        };
        let old: HashSet<&str> = old.lines().map(str::trim_end).collect();
        let own = moves.iter().find(|moved| moved.old_path == path);
        let title = own.and_then(|_| text.lines().position(|line| line.starts_with("# ")));
        let rewrite = |(at, line): (usize, &str)| match old.contains(line.trim_end()) {
            true => line.to_owned(),
            false => {
                follow(line, moves, own.filter(|_| Some(at) == title), rules.decisions.hold(&path))
            }
        };
        let new: String = text.split_inclusive('\n').enumerate().map(rewrite).collect();
        match own {
            Some(moved) => files.extend([(path, None), (moved.new_path.clone(), Some(new))]),
            None if new != text && !rules.protected.is_protected(&path) => {
                files.push((path, Some(new)))
            }
            None => {}
        }
    }
    Ok(files)
}

fn records(objects: &mut Objects, commit: &str, folder: &str) -> Result<BTreeSet<Record>> {
    let record = |name: String| {
        let (digits, rest) = name.split_at(name.find('-')?);
        // Some teams name records by date, and two of one year are no clash.
        let is_dated = rest[1..].split('-').next().is_some_and(|month| month.parse::<u8>().is_ok());
        let number = digits
            .parse::<u32>()
            .ok()
            .filter(|_| rest.ends_with(".md") && !is_dated && digits.len() <= 5)?;
        Some(Record { number: number.into(), digits: digits.into(), rest: rest.into() })
    };
    let entries = objects.folder(format!("{commit}:{folder}"))?;
    Ok(entries.into_iter().filter_map(|entry| record(entry.path.to_string())).collect())
}

/// Rewrites the numbers in a line that cite a moved record, and no other.
fn follow(line: &str, moves: &[Move], mut title_of: Option<&Move>, among_records: bool) -> String {
    let is_digit = |sign: char| sign.is_ascii_digit();
    let (mut written, mut rest) = (String::new(), line);
    while let Some(start) = rest.find(is_digit) {
        let end =
            rest[start..].find(|sign| !is_digit(sign)).map_or(rest.len(), |length| start + length);
        let (before, digits, after) = (&rest[..start], &rest[start..end], &rest[end..]);
        let titled = title_of.take();
        let cites = |moved: &&Move| {
            let stem = moved.from.rest.trim_end_matches(".md");
            let is_label = before.trim_end().ends_with(['[', '|']) && line.contains(stem);
            let stands_alone = !before.ends_with(char::is_alphanumeric)
                && !after.starts_with(char::is_alphanumeric);
            digits.parse() == Ok(moved.from.number)
                && (before.trim_end_matches(['-', ' ', '_', '#']).to_lowercase().ends_with("adr")
                    || after.starts_with(stem)
                    || is_label
                    || titled.is_some_and(|own| own.to == moved.to)
                    || (among_records
                        && stands_alone
                        && digits == moved.from.digits
                        && digits.starts_with("00")))
        };
        written += before;
        written += &match moves.iter().find(cites) {
            Some(moved) => format!("{:0width$}", moved.to, width = digits.len()),
            None => digits.to_owned(),
        };
        rest = after;
    }
    written + rest
}
