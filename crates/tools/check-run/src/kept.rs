//! Results of earlier runs, and the names of flaky tests. They lie where no check can write.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use adl_dossier::{Plan, State, Timestamp, Verb};
use adl_runner::Run;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::commands::RunResult;

const DAY: Duration = Duration::from_hours(24);
/// A failure may come from a service that was down. A pass goes when the folder is tidied.
const FAILURE_LASTS: Duration = DAY;
const PASS_LASTS: Duration = DAY.saturating_mul(7);

pub(crate) struct KeptResults {
    folder: PathBuf,
    now: Timestamp,
    is_fresh: bool,
    /// When a person last had this item start afresh.
    renewed: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
struct Entry<R> {
    at: Timestamp,
    result: R,
}

impl KeptResults {
    pub fn open(run: &Run, is_fresh: bool) -> Result<Self> {
        let folder = run.repo.state_dir()?.join("results");
        let commands = run.dossier.get_or_default::<Plan>()?.commands;
        let retry = commands.iter().rfind(|command| command.verb == Verb::Retry);
        // One command discards once, however many passes its run has.
        let obeyed = retry.map(|retry| folder.join(adl_text::digest(["retry", &retry.id])));
        if obeyed.as_ref().is_some_and(|mark| !mark.exists()) {
            remove_where(&folder, |_| true);
        }
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        obeyed.map(File::create).transpose()?;
        remove_where(&folder, |age| age > PASS_LASTS);
        let renewed = run.dossier.get_or_default::<State>()?.window.parse().ok();
        Ok(Self { folder, now: adl_host::now(), is_fresh, renewed })
    }

    /// What cannot be read was written by another release or cut short, and is run again.
    pub fn get(&self, key: &str) -> Option<RunResult> {
        let stored = fs::read(self.folder.join(key)).ok().filter(|_| !self.is_fresh)?;
        let Entry::<RunResult> { at, mut result } = serde_json::from_slice(&stored).ok()?;
        let lasts = if result.is_clean() { PASS_LASTS } else { FAILURE_LASTS };
        let is_recent = self.now.duration_since(at).unsigned_abs() <= lasts;
        result.check.kept = true;
        (is_recent && self.renewed.is_none_or(|renewed| renewed <= at)).then_some(result)
    }

    /// A result that cannot be stored only costs another run.
    pub fn put(&self, key: &str, result: &RunResult) {
        let stored = serde_json::to_vec(&Entry { at: self.now, result });
        _ = stored.map(|stored| fs::write(self.folder.join(key), stored));
    }

    /// Makes other processes wait for a run that they would only repeat.
    pub fn lock(&self, key: &str) -> Result<File> {
        let file = File::create(self.folder.join(format!("{key}.lock")))?;
        file.lock()?;
        Ok(file)
    }

    pub fn flaky(&self) -> BTreeSet<String> {
        let names = fs::read_to_string(self.flaky_file()).unwrap_or_default();
        names.lines().filter_map(|name| serde_json::from_str(name).ok()).collect()
    }

    pub fn remember_flaky(&self, name: &str) -> Result<()> {
        if self.flaky().contains(name) {
            return Ok(());
        }
        let mut file = File::options().create(true).append(true).open(self.flaky_file())?;
        Ok(file.write_all((serde_json::to_string(name)? + "\n").as_bytes())?)
    }

    fn flaky_file(&self) -> PathBuf {
        self.folder.with_file_name("flaky-tests.jsonl")
    }
}

fn remove_where(folder: &std::path::Path, is_too_old: impl Fn(Duration) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|about| about.modified());
        if written.is_ok_and(|at| is_too_old(at.elapsed().unwrap_or_default())) {
            _ = fs::remove_file(entry.path());
        }
    }
}
