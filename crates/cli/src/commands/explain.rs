//! `adl explain`

use std::path::{Path, PathBuf};

use adl_dossier::Dossier;
use adl_explain::Detail;
use adl_git::Repo;
use anyhow::{Context, Result};
use clap::Args;

use crate::Exit;

const SAVED_AS: &str = "dossier.json";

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
        let dossier = Dossier::parse(crate::redacted_json(&saved_dossier(&path)?)?.as_bytes())?;
        let detail = if self.full { Detail::Full } else { Detail::Brief };
        let story = adl_explain::explain(&dossier, detail);
        adl_runner::write_stdout(&story.with_context(|| not_a_dossier(&path))?)?;
        Ok(Exit::Fine)
    }
}

pub fn saved_dossier(path: &Path) -> Result<Dossier> {
    let file = match path {
        _ if path == Path::new("-") => "/dev/stdin".into(),
        _ if path.is_dir() => path.join(SAVED_AS),
        _ => path.to_owned(),
    };
    Dossier::parse(read_json(&file)?.as_bytes()).with_context(|| not_a_dossier(path))
}

pub fn read_json(path: &Path) -> Result<String> {
    let text = String::from_utf8(adl_runner::read_file(path)?);
    let text =
        text.with_context(|| format!("{} is not UTF-8; save it as UTF-8", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn not_a_dossier(path: &Path) -> String {
    format!("{} is not a dossier, such as a stage prints with --json", path.display())
}

fn latest_run() -> Result<PathBuf> {
    let runs = std::fs::read_dir(Repo::here().state_dir()?.join("runs"));
    let files = runs.into_iter().flatten().flatten().map(|run| run.path().join(SAVED_AS));
    let saved = files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file)));
    let latest = saved.max().map(|(_, file)| file);
    latest.context("no run is saved in this repository\n  help: name a dossier's file")
}
