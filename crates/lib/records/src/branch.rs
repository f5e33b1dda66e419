//! The journal on a branch on GitHub. A push only ever fast-forwards, so a writer that loses a
//! race fetches the winner's commit and appends again.

use std::process::Command;
use std::time::{Duration, Instant};

use adl_git::{Repo, line, records, run};
use anyhow::{Context, Result};
use bstr::ByteSlice;
use tempfile::TempDir;

use crate::lines::{FILE_NAME, NextLine, Visit, visit_lines};

const BRANCH: &str = "refs/heads/adl-metrics";
/// Every append rewrites the file, so one this large is set aside under a number.
const FULL_BYTES: usize = 4 << 20;
/// How long a writer goes on while others keep winning.
const PATIENCE: Duration = Duration::from_secs(120);
/// Failed pushes that no other writer explains.
const REFUSALS: u32 = 3;

pub(crate) struct Branch {
    repo: Repo,
    remote: String,
    /// Only the tip is fetched, and that must not make the user's clone shallow.
    scratch: TempDir,
}

/// The branch at one moment. With no commit, it does not exist yet.
#[derive(Default)]
struct Tip {
    commit: Option<String>,
    /// Lines of `git ls-tree`.
    entries: Vec<String>,
}

impl Branch {
    pub(crate) fn of(repo: &Repo) -> Result<Self> {
        let config = repo.common_dir()?.join("config");
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let remote = adl_host::github_remote(repo)?;
        let branch = Self { repo: repo.clone(), remote, scratch };
        run(&mut branch.git(&["init", "--quiet", "--bare", "--template="]), &[])?;
        // The repository's config says where `origin` is and how to sign in.
        run(branch.git(&["config", "include.path"]).arg(config), &[])?;
        Ok(branch)
    }

    pub(crate) fn read(&self, visit: Visit) -> Result<()> {
        self.read_at(&self.fetch()?, visit)
    }

    pub(crate) fn append(&self, next_line: NextLine) -> Result<bool> {
        let (started, mut refusals) = (Instant::now(), 0);
        let mut tip = self.fetch()?;
        loop {
            let attempt = Instant::now();
            let Some(line) = next_line(&mut |visit| self.read_at(&tip, visit))? else {
                return Ok(false);
            };
            let update = format!("{}:{BRANCH}", self.commit(&tip, &line)?);
            let Err(error) = self.over_the_network(&["push", "--quiet", &self.remote, &update])
            else {
                return Ok(true);
            };
            // Waiting in units of one attempt spreads writers out on a fast or a slow link.
            let unit = attempt.elapsed().min(Duration::from_secs(1));
            std::thread::sleep(unit.mul_f64(fastrand::f64() * 6.0));
            let lost_at = std::mem::replace(&mut tip, self.fetch()?).commit;
            refusals += u32::from(lost_at == tip.commit);
            if refusals == REFUSALS || started.elapsed() > PATIENCE {
                return Err(error);
            }
        }
    }

    fn fetch(&self) -> Result<Tip> {
        let args =
            ["fetch", "--quiet", "--depth=1", "--no-tags", "--refmap=", &self.remote, BRANCH];
        match self.over_the_network(&args) {
            Err(error) if error.to_string().contains("couldn't find remote ref") => {
                return Ok(Tip::default());
            }
            fetched => fetched?,
        }
        let commit = line(&run(&mut self.git(&["rev-parse", "FETCH_HEAD"]), &[])?);
        let listing = run(&mut self.git(&["ls-tree", "-z", &commit]), &[])?;
        let entries = records(&listing).map(|entry| entry.to_str_lossy().into_owned()).collect();
        Ok(Tip { commit: Some(commit), entries })
    }

    fn read_at(&self, tip: &Tip, visit: Visit) -> Result<()> {
        // In git's order, `runs-0001.jsonl` comes before `runs-0002.jsonl` and `runs.jsonl`.
        for (_, blob) in tip.journal_files().rev() {
            if visit_lines(&self.blob(blob)?, visit).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn commit(&self, tip: &Tip, new_line: &str) -> Result<String> {
        let is_live = |entry: &&String| entry.ends_with(&format!("\t{FILE_NAME}"));
        let mut entries: Vec<_> = tip.entries.iter().filter(|e| !is_live(e)).cloned().collect();
        let mut text = Vec::new();
        if let Some((_, blob)) = tip.journal_files().find(|(name, _)| *name == FILE_NAME) {
            text = self.blob(blob)?;
            if text.len() >= FULL_BYTES {
                let number = tip.journal_files().filter_map(|(name, _)| number_of(name)).max();
                let number = number.unwrap_or(0).saturating_add(1);
                entries.push(format!("100644 blob {blob}\truns-{number:04}.jsonl"));
                text.clear();
            }
        }
        if !text.is_empty() && !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        text.extend(new_line.bytes());
        let blob = line(&run(&mut self.git(&["hash-object", "-w", "--stdin"]), &text)?);
        entries.push(format!("100644 blob {blob}\t{FILE_NAME}\0"));
        let tree = line(&run(&mut self.git(&["mktree", "-z"]), entries.join("\0").as_bytes())?);
        let mut command = self.git(&["commit-tree", "-m", "Record a run [skip ci]", &tree]);
        command.args(tip.commit.iter().flat_map(|parent| ["-p", parent]));
        run(&mut command, &[]).map(|commit| line(&commit))
    }

    fn blob(&self, id: &str) -> Result<Vec<u8>> {
        run(&mut self.git(&["cat-file", "blob", id]), &[])
    }

    fn over_the_network(&self, args: &[&str]) -> Result<()> {
        let mut command = self.git(args);
        // A stalled connection must not hold the stage up.
        command.envs([("GIT_HTTP_LOW_SPEED_LIMIT", "1"), ("GIT_HTTP_LOW_SPEED_TIME", "30")]);
        run(adl_host::authenticate(&mut command), &[]).map(drop)
    }

    fn git(&self, args: &[&str]) -> Command {
        let mut command = self.repo.command(args);
        command.env("GIT_DIR", self.scratch.path()).env_remove("GIT_WORK_TREE");
        command
    }
}

impl Tip {
    /// The name and blob of each, oldest first.
    fn journal_files(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.entries.iter().filter_map(|entry| {
            let (head, name) = entry.split_once('\t')?;
            let blob = head.rsplit(' ').next()?;
            (name == FILE_NAME || number_of(name).is_some()).then_some((name, blob))
        })
    }
}

fn number_of(name: &str) -> Option<u32> {
    name.strip_prefix("runs-")?.strip_suffix(".jsonl")?.parse().ok()
}
