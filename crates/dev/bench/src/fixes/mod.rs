//! Maintainers' real fixes with their real tests, each as a machine's patch, under a reviewer that
//! approves anything. Every one that is not approved was stopped by a gate, and wrongly.

mod cases;
mod replay;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::cases::{Case, Project};
use self::replay::{Outcome, replay};
use crate::share::share;

/// How many cases are tried for each one that is wanted, before a project's environment is given up.
const TRIES_PER_CASE: usize = 2;

/// Replay maintainers' fixes through `adl run`, and count those that are approved with no person
#[derive(clap::Args)]
pub struct Args {
    /// A YAML list of projects, each with `name`, `repository`, `count`, `evidence` and perhaps `instances`
    plan: PathBuf,
    /// Keeps each case's outcome and log, so that a second run goes on where the first stopped. The
    /// `permission` task's prompts go to `permission/NAME.prompt`, and `NAME.answer` is read as the reply
    work: PathBuf,
    /// Run again the cases that reached the `permission` task
    #[arg(long)]
    asked: bool,
    /// Run again the cases that were not approved
    #[arg(long)]
    stopped: bool,
    /// Only the projects whose name holds this
    #[arg(long, default_value = "")]
    only: String,
}

pub fn run(args: &Args) -> Result<()> {
    let plan =
        fs::read(&args.plan).with_context(|| format!("cannot read {}", args.plan.display()))?;
    let projects: Vec<Project> = serde_yaml::from_slice(&plan)?;
    for folder in ["logs", "outcomes", "permission"] {
        fs::create_dir_all(args.work.join(folder))?;
    }
    let work = args.work.canonicalize()?;
    let mut rows = Vec::new();
    for project in projects.iter().filter(|project| project.name.contains(&args.only)) {
        let mut outcomes: Vec<Outcome> = Vec::new();
        for case in project.cases()?.iter().take(TRIES_PER_CASE * project.count) {
            if outcomes.iter().filter(|it| it.is_green).count() == project.count {
                break;
            }
            let outcome = outcome(args, project, case, &work).with_context(|| case.id.clone())?;
            println!("{}: {}", case.id, told(&outcome));
            outcomes.push(outcome);
        }
        rows.push((&project.name, outcomes));
    }
    println!("\n| Project | Left out | Approved | Reached `permission` |\n|---|--:|--:|--:|");
    rows.iter().for_each(|(name, outcomes)| print_row(name, outcomes));
    print_row("All", &rows.into_iter().flat_map(|(_, outcomes)| outcomes).collect::<Vec<_>>());
    Ok(())
}

fn outcome(args: &Args, project: &Project, case: &Case, work: &Path) -> Result<Outcome> {
    let path = work.join(format!("outcomes/{}.json", case.id));
    if let Ok(saved) = fs::read(&path) {
        let saved: Outcome = serde_json::from_slice(&saved)?;
        let has_stopped = saved.is_green && !saved.is_approved;
        if !(args.asked && saved.reached_permission || args.stopped && has_stopped) {
            return Ok(saved);
        }
    }
    let outcome = replay(project, case, work)?;
    fs::write(path, serde_json::to_vec(&outcome)?)?;
    Ok(outcome)
}

fn told(outcome: &Outcome) -> String {
    let asked = if outcome.reached_permission { ", after the permission task" } else { "" };
    match outcome {
        Outcome { is_green: false, .. } => "left out, since the maintainers' commit is red".into(),
        Outcome { is_approved: true, .. } => format!("approved{asked}"),
        Outcome { why, .. } => format!("stopped{asked}: {why:?}"),
    }
}

fn print_row(name: &str, outcomes: &[Outcome]) {
    let count = |holds: fn(&Outcome) -> bool| outcomes.iter().filter(|it| holds(it)).count();
    let green = count(|it| it.is_green);
    let (approved, asked) = (count(|it| it.is_approved), count(|it| it.reached_permission));
    println!("| {name} | {} | {} | {asked} |", outcomes.len() - green, share(approved, green));
}
