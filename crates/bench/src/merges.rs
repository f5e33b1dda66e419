//! Replays the conflicting merges of a repository's history, and compares what the rungs with no
//! model make of them with what was committed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adl_config::Config;
use adl_conflict_merge::hunks::Sides;
use adl_conflict_merge::ladder::{self, Climbed, Rung};
use adl_conflict_merge::lines::{Account, tally};
use adl_conflict_merge::resolvers::{Kind, mergiraf};
use adl_conflict_merge::rules::Rules;
use adl_git::Repo;
use anyhow::Result;

/// Replay real merge conflicts, beside plain git and mergiraf alone (put it on PATH)
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
    /// The newest this many conflicting merges of each repository
    #[arg(long, default_value_t = 100)]
    most: usize,
    /// Write each file that differs from the committed one, and that one, to this folder
    #[arg(long, value_name = "FOLDER")]
    misses: Option<PathBuf>,
}

#[derive(Default)]
struct Score {
    files: usize,
    equal: usize,
    /// Files in which a line of a side is lost, or one is invented.
    unfaithful: usize,
}

#[derive(Default)]
struct Totals {
    merges: usize,
    unreadable: usize,
    files: usize,
    lock_files: usize,
    whole_by_adl: usize,
    whole_by_mergiraf: usize,
    scores: BTreeMap<String, Score>,
}

pub fn run(args: &Args) -> Result<()> {
    let (rules, mut totals) = (Rules::load(&Config::default())?, Totals::default());
    for source in &args.repositories {
        // Merging writes objects, and the repository is not ours to write to.
        let folder = tempfile::tempdir()?;
        let clone = ["clone", "-q", "--mirror", "--shared"].map(Path::new);
        Repo::here().bytes(clone.into_iter().chain([source.as_path(), folder.path()]))?;
        let (repo, before) = (Repo::at(folder.path()), totals.merges);
        let merges =
            repo.text(["log", "--all", "--min-parents=2", "--max-parents=2", "--format=%H %P"])?;
        let mut seen = std::collections::HashSet::new();
        for line in merges.lines() {
            let [merge, ours, theirs] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            if totals.merges - before == args.most {
                break;
            }
            let Ok(climb) = ladder::climb(&repo, ours, theirs, &rules) else {
                totals.unreadable += 1;
                continue;
            };
            // A rebased or repeated merge is the same conflict again.
            let sides = climb
                .files
                .iter()
                .flat_map(|file| [&file.path, &file.versions.ours, &file.versions.theirs]);
            if !climb.files.is_empty() && seen.insert(adl_markers::digest(sides)) {
                totals.add(&repo, merge, &climb.files, &rules, args)?;
            }
        }
        println!("{:5} conflicting merges in {}", totals.merges - before, source.display());
    }
    totals.print();
    Ok(())
}

impl Totals {
    fn add(
        &mut self,
        repo: &Repo,
        merge: &str,
        files: &[Climbed],
        rules: &Rules,
        args: &Args,
    ) -> Result<()> {
        let (mut objects, mut by_adl, mut by_mergiraf) = (repo.objects()?, 0, 0);
        for Climbed { path, versions, rung, .. } in files {
            let committed = objects.read(format!("{merge}:{path}"))?.map(|blob| blob.bytes);
            let committed = String::from_utf8_lossy(committed.as_deref().unwrap_or_default());
            let group =
                if rules.kind(path) == Kind::Changelog { "changelogs" } else { "other files" };
            if let Rung::Resolved { by, text } = rung {
                by_adl += 1;
                self.score(format!("adl, {group}"), versions, text, &committed);
                let is_equal =
                    self.score(format!("adl, {group}: {by}"), versions, text, &committed);
                if let Some(folder) = args.misses.as_ref().filter(|_| !is_equal) {
                    let name = format!("{by}-{merge:.8}-{}", path.replace('/', "_"));
                    std::fs::create_dir_all(folder)?;
                    std::fs::write(folder.join(format!("{name}.adl")), text)?;
                    std::fs::write(folder.join(format!("{name}.committed")), &*committed)?;
                }
            }
            if let Some(text) = (!matches!(rung, Rung::Person(_)))
                .then(|| mergiraf::merge(path, versions))
                .flatten()
            {
                by_mergiraf += 1;
                self.score(format!("mergiraf alone, {group}"), versions, &text, &committed);
            }
            self.lock_files += usize::from(matches!(rung, Rung::Lock(_)));
        }
        self.merges += 1;
        self.files += files.len();
        self.whole_by_adl += usize::from(by_adl == files.len());
        self.whole_by_mergiraf += usize::from(by_mergiraf == files.len());
        Ok(())
    }

    fn score(&mut self, row: String, versions: &Sides, text: &str, committed: &str) -> bool {
        let (score, account) = (self.scores.entry(row).or_default(), Account::of(versions, text));
        let is_equal = tally(text) == tally(committed);
        score.files += 1;
        score.equal += usize::from(is_equal);
        score.unfaithful += usize::from(account.lost + account.invented > 0);
        is_equal
    }

    fn print(&self) {
        let share = |part: usize, whole: usize| {
            format!("{part} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64)
        };
        let Self { merges, files, lock_files, unreadable, .. } = self;
        println!(
            "\n{merges} merges, {files} conflicted files; {lock_files} lock files not run, {unreadable} merges unreadable"
        );
        println!("merges resolved whole: plain git 0, since these are its conflicts");
        println!("  mergiraf alone {}", share(self.whole_by_mergiraf, *merges));
        println!("  adl, no model  {}", share(self.whole_by_adl, *merges));
        println!("\n{:40} {:>8} {:>14} {:>16}", "", "resolved", "as committed", "lost or invented");
        for (row, Score { files, equal, unfaithful }) in &self.scores {
            println!("{row:40} {files:8} {:>14} {unfaithful:16}", share(*equal, *files));
        }
    }
}
