//! Turns real commits into patch replies, and checks that `patch-build` rebuilds the same trees.

use std::collections::BTreeMap;
use std::path::Path;

use adl_diff::{FileDiff, Mode, Status};
use adl_dossier::{Dossier, Patch};
use adl_git::{Objects, Repo};
use adl_tokens::Tokenizer;
use anyhow::{Context, Result, ensure};
use serde_json::json;
use similar::Algorithm;

use crate::history::{self, History};
use crate::tools;

/// One commit as a reply, written both ways.
#[derive(Default)]
struct Replies {
    blocks: String,
    whole_files: String,
    /// New files that a block cannot spell: with CRLF, or no final newline.
    changes: Vec<serde_json::Value>,
}

pub fn run(args: &History) -> Result<()> {
    let mut failures = 0;
    for path in &args.repositories {
        let repo = Repo::at(path);
        let mut objects = repo.objects()?;
        let mut left_out: BTreeMap<&str, usize> = BTreeMap::new();
        let (mut tried, mut same, mut same_whole, mut tokens, mut whole_tokens) = (0, 0, 0, 0, 0);
        for commit in history::commits(&repo, args.commits)? {
            let diff =
                repo.bytes(["diff-tree", "-r", "-p", "--full-index", "--no-commit-id", &commit])?;
            let replies = match replies(&adl_diff::parse(&diff)?, &mut objects)? {
                Ok(replies) => replies,
                Err(why) => {
                    *left_out.entry(why).or_default() += 1;
                    continue;
                }
            };
            let header = json!({"summary": "Rebuild", "changes": replies.changes});
            let [blocks, whole_files] =
                [replies.blocks, replies.whole_files].map(|text| format!("{header}\n{text}"));
            tried += 1;
            same += usize::from(rebuilds(path, &commit, &blocks, &mut objects)?);
            same_whole += usize::from(rebuilds(path, &commit, &whole_files, &mut objects)?);
            tokens += Tokenizer::O200k.count(&blocks);
            whole_tokens += Tokenizer::O200k.count(&whole_files);
        }
        println!(
            "{}: of {tried} commits, {same} identical from blocks and {same_whole} from whole files; \
             {tokens} tokens against {whole_tokens} ({:.1} times fewer); left out: {left_out:?}",
            path.display(),
            whole_tokens as f64 / tokens as f64,
        );
        failures += 2 * tried - same - same_whole;
    }
    ensure!(failures == 0, "{failures} replies gave another tree");
    Ok(())
}

fn rebuilds(path: &Path, commit: &str, reply: &str, objects: &mut Objects) -> Result<bool> {
    let dossier = json!({"range": {"head": format!("{commit}^")}, "replies": [{"text": reply}]});
    let mut build = tools::command("patch-build")?;
    let output =
        adl_git::output(build.arg("--only").current_dir(path), dossier.to_string().as_bytes())?;
    let mut tree = |commit: &str| {
        anyhow::Ok(objects.read(format!("{commit}^{{tree}}"))?.context("no tree")?.id)
    };
    let is_same = match Dossier::parse(&output.stdout)?.get::<Patch>()? {
        Some(patch) => tree(&patch.commit)? == tree(commit)?,
        None => false,
    };
    if !is_same {
        println!("{commit} differs: {:.400}", String::from_utf8_lossy(&output.stdout));
    }
    Ok(is_same)
}

/// The inner error names a change that edits are meant never to make.
fn replies(files: &[FileDiff], objects: &mut Objects) -> Result<Result<Replies, &'static str>> {
    let mut replies = Replies::default();
    for file in files {
        let path = file.path();
        if file.status == Status::Deleted && file.old_mode != Some(Mode::SUBMODULE) {
            replies.blocks += &format!("DELETE {path}\n");
            replies.whole_files += &format!("DELETE {path}\n");
            continue;
        }
        if file.new_mode != file.old_mode.or(Some(Mode::FILE))
            || !file.new_mode.is_some_and(Mode::is_regular)
        {
            return Ok(Err("mode, link or submodule"));
        }
        let mut text = |id: Option<&str>| {
            let blob = id.map(|id| objects.read(id)).transpose()?.flatten();
            anyhow::Ok(String::from_utf8(blob.map(|blob| blob.bytes).unwrap_or_default()).ok())
        };
        let (Some(old), Some(new), false) =
            (text(file.old_blob)?, text(file.new_blob)?, file.binary)
        else {
            return Ok(Err("binary or not UTF-8"));
        };
        if file.status == Status::Added && form(&new) != form("") {
            replies.changes.push(json!({"target_path": path, "file_content": new}));
        } else if form(&old) != form(&new) {
            return Ok(Err("line endings, BOM or final newline"));
        } else {
            let [open, split, close] = markers(&old, &new);
            let [old, new] = [&old, &new]
                .map(|text| text.trim_start_matches('\u{feff}').lines().collect::<Vec<_>>());
            replies.whole_files += &format!("{path}\n{open} FILE\n{}{close} END\n", joined(&new));
            replies.blocks += &format!("{path}\n");
            for (search, replace) in unique_hunks(&old, &new) {
                replies.blocks +=
                    &format!("{open} SEARCH\n{search}{split}\n{replace}{close} REPLACE\n");
            }
        }
    }
    Ok(if files.is_empty() { Err("empty") } else { Ok(replies) })
}

/// What an edit keeps: a BOM, CRLF, and a missing final newline.
fn form(text: &str) -> [bool; 3] {
    [text.starts_with('\u{feff}'), text.contains("\r\n"), !text.is_empty() && !text.ends_with('\n')]
}

/// Markers that the content does not hold.
fn markers(old: &str, new: &str) -> [String; 3] {
    let signs = |width| ["<", "=", ">"].map(|sign: &str| sign.repeat(width));
    let is_free = |width: &usize| {
        let run = |line: &str, sign| line.len() - line.trim_start_matches(sign).len();
        !old.lines()
            .chain(new.lines())
            .any(|line| ['<', '=', '>'].iter().any(|sign| run(line, *sign) == *width))
    };
    signs((7..).find(is_free).unwrap_or_default())
}

/// The changed stretches, with context doubled from one line until each is found only once.
fn unique_hunks(old: &[&str], new: &[&str]) -> Vec<(String, String)> {
    let steps = similar::capture_diff_slices(Algorithm::Myers, old, new);
    let is_unique = |lines: &[&str]| {
        !lines.concat().trim().is_empty()
            && old.windows(lines.len()).filter(|window| *window == lines).count() == 1
    };
    for context in (0..).map(|power| 1 << power).take_while(|context| *context <= old.len()) {
        let groups = similar::group_diff_ops(steps.clone(), context);
        let sides = groups.iter().filter_map(|group| group.first().zip(group.last())).map(
            |(first, last)| {
                (
                    &old[first.old_range().start..last.old_range().end],
                    &new[first.new_range().start..last.new_range().end],
                )
            },
        );
        if sides.clone().all(|(search, _)| is_unique(search)) {
            return sides.map(|(search, replace)| (joined(search), joined(replace))).collect();
        }
    }
    vec![(joined(old), joined(new))]
}

fn joined(lines: &[&str]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}
