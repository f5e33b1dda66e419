//! Times whole processes, and says whether what must hold does.

mod checks;
mod growth;
mod job;
mod model;
mod project;
mod rivals;
mod sample;
mod table;
mod thread;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

/// Time a review, diff-budget, a check and growth, and print Markdown tables
#[derive(clap::Args)]
#[command(after_help = "It needs GNU time. The repositories are only read.")]
pub struct Args {
    /// Real history to draw inputs from. The first, of a few hundred files, is the usual size
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
    /// Only this table; may be repeated
    #[arg(long, value_name = "TABLE")]
    only: Vec<Part>,
    /// Time the binaries in this folder [default: those built with adl-bench]
    #[arg(long, value_name = "FOLDER")]
    binaries: Option<PathBuf>,
    /// The program in its virtual environment, which the table `review` needs
    #[arg(long, value_name = "PATH")]
    pr_agent: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Review,
    Diff,
    Check,
    Growth,
}

pub fn run(args: &Args) -> Result<()> {
    let adl = match &args.binaries {
        Some(folder) => std::path::absolute(folder.join("adl"))?,
        None => crate::tools::path("adl")?,
    };
    ensure!(adl.is_file(), "there is no {}", adl.display());
    let (repositories, usual) = (&args.repositories, &args.repositories[0]);
    let all = [Part::Review, Part::Diff, Part::Check, Part::Growth];
    let parts = if args.only.is_empty() { &all[..] } else { &args.only };
    parts.iter().try_for_each(|part| match part {
        Part::Review => {
            let pr_agent =
                args.pr_agent.as_ref().context("pass --pr-agent, or other tables to --only")?;
            rivals::review_beside_pr_agent(&adl, repositories, pr_agent)
        }
        Part::Diff => rivals::diff_budget_beside_git(&adl, repositories),
        Part::Check => checks::measure(&adl, usual),
        Part::Growth => growth::measure(&adl, repositories),
    })
}
