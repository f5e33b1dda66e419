//! `adl explain`

use std::path::PathBuf;

use crate::explain::Detail;
use adl_dossier::Dossier;
use adl_git::Repo;
use anyhow::{Context, Result};
use clap::Args;

use crate::{Exit, files};

/// Tell a run's story: what the model saw and said, and which gate decided and why
#[derive(Args)]
#[command(after_help = "Example:\n  adl review --json | adl explain -")]
pub struct Explain {
    /// A saved dossier, its run's folder, or - for stdin [default: the latest run]
    file: Option<PathBuf>,
    /// Quote prompts, replies and check output whole
    #[arg(long)]
    full: bool,
}

impl Explain {
    pub fn run(self) -> Result<Exit> {
        let path = self.file.map_or_else(latest_run, Ok)?;
        // Redacted before anything is clipped, since half a secret is no longer recognised.
        let dossier =
            Dossier::parse(crate::redacted_json(&files::read_dossier(&path)?)?.as_bytes())?;
        let detail = if self.full { Detail::Full } else { Detail::Brief };
        let story = crate::explain::explain(&dossier, detail);
        adl_runner::write_stdout(&story.with_context(|| files::not_a_dossier(&path))?)?;
        Ok(Exit::Fine)
    }
}

fn latest_run() -> Result<PathBuf> {
    let runs = std::fs::read_dir(Repo::here().state_dir()?.join("runs"));
    let files = runs.into_iter().flatten().flatten().map(|run| run.path().join(files::DOSSIER));
    let saved = files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file)));
    let latest = saved.max().map(|(_, file)| file);
    latest.context("no run is saved in this repository\n  help: name a dossier's file")
}
