//! Replays the conflicting merges of a repository's history, and compares what the steps with no
//! model make of them with what was committed.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use adl_config::Config;
use adl_conflict_merge::attempt::{self, ConflictedFile, Progress};
use adl_conflict_merge::lines::{Account, tally};
use adl_conflict_merge::resolvers::{Kind, mergiraf};
use adl_conflict_merge::rules::Rules;
use adl_git::Repo;
use anyhow::Result;

use crate::share::share;

/// How many merges one git process tries.
const BATCH: usize = 40;

/// Replay real merge conflicts, beside plain git and mergiraf alone (put it on PATH)
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
    /// The newest this many conflicting merges of each repository
    #[arg(long, default_value_t = 100)]
    most: usize,
    /// Leave out merges with more conflicted files, so that one reformatting cannot fill the sample
    #[arg(long, default_value_t = 10)]
    most_files: usize,
    /// Use mergiraf too, as `mergiraf: true` does
    #[arg(long)]
    with_mergiraf: bool,
    /// Write each result that differs from the committed file, and that file, to this folder
    #[arg(long, value_name = "FOLDER")]
    misses: Option<PathBuf>,
}

#[derive(Default)]
struct Score {
    files: usize,
    same_file: usize,
    same_choice: usize,
    /// Files in which a line of a side is lost, or one is invented.
    unfaithful: usize,
}

#[derive(Default)]
struct Totals {
    merges: usize,
    too_large: usize,
    files: usize,
    lock_files: usize,
    whole_by_adl: usize,
    whole_by_mergiraf: usize,
    scores: BTreeMap<String, Score>,
}

pub fn run(args: &Args) -> Result<()> {
    let (mut rules, mut totals) = (Rules::load(&Config::default())?, Totals::default());
    rules.config.mergiraf = args.with_mergiraf;
    for source in &args.repositories {
        // Merging writes objects, and the repository is not ours to write to.
        let folder = tempfile::tempdir()?;
        let clone = ["clone", "-q", "--mirror", "--shared"].map(Path::new);
        Repo::here().bytes(clone.into_iter().chain([source.as_path(), folder.path()]))?;
        let (repo, before) = (Repo::at(folder.path()), totals.merges);
        let log =
            repo.text(["log", "--all", "--min-parents=2", "--max-parents=2", "--format=%H %P"])?;
        let merges: Vec<[&str; 3]> = log
            .lines()
            .filter_map(|line| line.split(' ').collect::<Vec<_>>().try_into().ok())
            .collect();
        let mut seen = HashSet::new();
        for ([merge, ours, theirs], files) in
            merges.chunks(BATCH).flat_map(|batch| conflicting(&repo, batch))
        {
            if totals.merges - before == args.most {
                break;
            }
            if files > args.most_files {
                totals.too_large += 1;
                continue;
            }
            let attempt = attempt::merge(&repo, ours, theirs, &rules)?;
            // A repeated merge is the same conflict again.
            let sides = attempt
                .files
                .iter()
                .flat_map(|file| [&file.path, &file.versions.ours, &file.versions.theirs]);
            if !attempt.files.is_empty() && seen.insert(adl_text::digest(sides)) {
                totals.add(&repo, merge, &attempt.files, &rules, args)?;
            }
        }
        println!("{:5} conflicting merges in {}", totals.merges - before, source.display());
    }
    totals.print();
    Ok(())
}

/// The merges that plain git leaves in conflict, each with its number of conflicted files.
fn conflicting<'a>(repo: &Repo, merges: &[[&'a str; 3]]) -> Vec<([&'a str; 3], usize)> {
    let pairs: String =
        merges.iter().map(|[_, ours, theirs]| format!("{ours} {theirs}\n")).collect();
    let mut command = repo.command(["merge-tree", "--stdin", "--name-only", "--no-messages"]);
    match adl_git::run(&mut command, pairs.as_bytes()) {
        // Each record is a status, a tree and the conflicted paths.
        Ok(listing) => {
            let listing = String::from_utf8_lossy(&listing);
            let counts = listing.split("\0\0").map(|record| record.split('\0').skip(2).count());
            merges.iter().copied().zip(counts).filter(|(_, files)| *files > 0).collect()
        }
        // Unrelated histories, or an object that the clone lacks.
        Err(_) if merges.len() == 1 => Vec::new(),
        Err(_) => {
            merges.chunks(merges.len() / 2).flat_map(|half| conflicting(repo, half)).collect()
        }
    }
}

impl Totals {
    fn add(
        &mut self,
        repo: &Repo,
        merge: &str,
        files: &[ConflictedFile],
        rules: &Rules,
        args: &Args,
    ) -> Result<()> {
        let (mut objects, mut by_adl, mut by_mergiraf) = (repo.objects()?, 0, 0);
        for file @ ConflictedFile { path, versions, progress, .. } in files {
            let committed = objects.read(format!("{merge}:{path}"))?.map(|blob| blob.bytes);
            let committed = String::from_utf8_lossy(committed.as_deref().unwrap_or_default());
            let group =
                if rules.kind(path) == Kind::Changelog { "changelogs" } else { "other files" };
            if let Progress::Resolved { by, text } = progress {
                by_adl += 1;
                self.score(format!("adl, {group}"), file, text, &committed);
                let is_same = self.score(format!("adl, {group}: {by}"), file, text, &committed);
                if let Some(folder) = args.misses.as_ref().filter(|_| !is_same) {
                    let name = format!("{by}-{merge:.8}-{}", path.replace('/', "_"));
                    std::fs::create_dir_all(folder)?;
                    std::fs::write(folder.join(format!("{name}.adl")), text)?;
                    std::fs::write(folder.join(format!("{name}.committed")), &*committed)?;
                }
            }
            let alone = match progress {
                Progress::Person(_) if file.conflicts.is_empty() => None,
                Progress::Resolved { by, text } if by == "mergiraf" => Some(text.clone()),
                _ => mergiraf::merge(path, versions),
            };
            if let Some(text) = alone {
                by_mergiraf += 1;
                self.score(format!("mergiraf alone, {group}"), file, &text, &committed);
            }
            self.lock_files += usize::from(matches!(progress, Progress::Lock(_)));
        }
        self.merges += 1;
        self.files += files.len();
        self.whole_by_adl += usize::from(by_adl == files.len());
        self.whole_by_mergiraf += usize::from(by_mergiraf == files.len());
        Ok(())
    }

    /// Whether the whole file is the same, apart from the order of lines and from whitespace.
    fn score(&mut self, row: String, file: &ConflictedFile, text: &str, committed: &str) -> bool {
        let (score, account) =
            (self.scores.entry(row).or_default(), Account::of(&file.versions, text));
        let (own, wanted) = (tally(text), tally(committed));
        let signs = |text| str::chars(text).filter(|sign| !sign.is_whitespace());
        let is_same = own == wanted || signs(text).eq(signs(committed));
        // People make other edits in a merge too. This asks only about the lines that were in conflict.
        let sides =
            file.conflicts.iter().flat_map(|sides| [&sides.ours, &sides.base, &sides.theirs]);
        let mut in_conflict = sides.flat_map(|side| tally(side).into_keys());
        score.files += 1;
        score.same_file += usize::from(is_same);
        score.same_choice +=
            usize::from(is_same || in_conflict.all(|line| own.get(&line) == wanted.get(&line)));
        score.unfaithful += usize::from(account.lost + account.invented > 0);
        is_same
    }

    fn print(&self) {
        let Self { merges, files, lock_files, too_large, .. } = self;
        println!(
            "\n{merges} merges with {files} conflicted files; {too_large} larger ones left out"
        );
        println!("{lock_files} of the files are lock files, whose tools are not run here");
        println!("merges resolved whole\n  plain git      0, since these are its conflicts");
        println!("  mergiraf alone {}", share(self.whole_by_mergiraf, *merges));
        println!("  adl, no model  {}", share(self.whole_by_adl, *merges));
        let line = |row: &str, [a, b, c, d]: [&str; 4]| {
            println!("{row:38} {a:>8} {b:>17} {c:>17} {d:>17}")
        };
        line("files", ["resolved", "same file", "same choice", "lost or invented"]);
        for (row, score) in &self.scores {
            let [same_file, same_choice] =
                [score.same_file, score.same_choice].map(|n| share(n, score.files));
            line(
                row,
                [&score.files.to_string(), &same_file, &same_choice, &score.unfaithful.to_string()],
            );
        }
    }
}
