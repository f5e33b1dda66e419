//! `conflict-merge`: merges the base branch into a pull request, cheapest resolution first.

pub mod answers;
mod conclude;
mod finish;
pub mod hunks;
pub mod ladder;
pub mod lines;
mod lock_files;
mod renumber;
pub mod resolvers;
pub mod rules;
mod start;
mod trees;

use adl_dossier::Range;
use adl_runner::{Gate, Run, unreadable};
use anyhow::Result;
use clap::{Parser, Subcommand};

/// Merge the base branch into a branch, leaving the work tree, index and branches alone
#[derive(Parser)]
#[command(
    name = "conflict-merge",
    after_help = "Example:\n  echo '{\"range\": {\"head\": \"HEAD\", \"base_tip\": \"main\"}}' | conflict-merge --jq .merge.files"
)]
pub struct Tool {
    #[command(subcommand)]
    step: Option<Step>,
}

#[derive(Subcommand)]
enum Step {
    /// Put the model's hunks in place and make the merge commit
    Finish,
}

impl adl_runner::Tool for Tool {
    fn run(&self, run: &mut Run) -> Result<Gate> {
        match self.step {
            None => start::run(run),
            Some(Step::Finish) => finish::run(run),
        }
    }
}

/// The pull request's head, the base branch's tip, and where they parted.
struct Parents {
    ours: String,
    theirs: String,
    fork: String,
}

impl Parents {
    fn of(run: &Run) -> Result<Option<Self>> {
        let range: Range = run.dossier.require("forge-call read")?;
        let commit = |key: &str, name: &str| {
            let missing = || unreadable(format!("range.{key}: `{name}` is not a commit here"));
            run.repo.commit(name)?.ok_or_else(missing)
        };
        let (ours, theirs) = (commit("head", &range.head)?, commit("base_tip", &range.base_tip)?);
        Ok(run.repo.merge_base(&ours, &theirs)?.map(|fork| Self { ours, theirs, fork }))
    }
}
