//! `guardrail-check` on a repository's history: what it says of merged commits, and what it catches
//! when a violation is planted in their files.

mod history;
mod plant;
mod planted;

use adl_dossier::Guardrails;
use adl_git::Repo;
use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::history::{History, source_commits};

/// Measure guardrail-check on the newest first-parent commits that touch source, and on planted violations
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: History,
    /// How many violations to plant for each rule and language
    #[arg(long, default_value_t = 50)]
    plants: usize,
    /// Print every finding, skip and miss
    #[arg(long)]
    list: bool,
}

/// A commit, and its diff from its first parent.
struct Commit {
    id: String,
    diff: Vec<u8>,
}

pub fn run(args: &Args) -> Result<()> {
    for path in &args.history.repositories {
        let repo = Repo::at(path);
        println!("== {} at {}", path.display(), repo.text(["rev-parse", "--short", "HEAD"])?);
        let ids = source_commits(&repo, args.history.commits)?;
        let read = |id: String| match repo.diff(&format!("{id}^"), &id) {
            Ok(diff) => Some(Commit { id, diff }),
            Err(error) => {
                println!("left out {id}: {error}");
                None
            }
        };
        let commits: Vec<Commit> = ids.into_iter().filter_map(read).collect();
        history::measure(&repo, &commits, args.list)?;
        planted::measure(&repo, &commits, args.plants, args.list)?;
    }
    Ok(())
}

/// Judges a diff whose other files are as in `commit`.
fn check(repo: &Repo, profile: &str, diff: &[u8], commit: &str) -> Result<Guardrails> {
    let dossier = json!({"diff": adl_dossier::Bytes(diff.to_vec()), "range": {"head": commit}});
    let mut command = crate::tools::command("guardrail-check")?;
    let output = adl_git::output(
        command.current_dir(repo.dir()).args(["--only", "--profile", profile]),
        dossier.to_string().as_bytes(),
    )?;
    let failed = || {
        format!("guardrail-check failed on {commit}: {}", String::from_utf8_lossy(&output.stderr))
    };
    let mut answer: Value = serde_json::from_slice(&output.stdout).with_context(failed)?;
    serde_json::from_value(answer["guardrails"].take()).with_context(failed)
}
