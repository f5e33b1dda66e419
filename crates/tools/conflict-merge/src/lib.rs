//! `conflict-merge`: merges the base branch into a pull request, cheapest resolution first.

pub mod answers;
pub mod attempt;
mod conclude;
mod finish;
pub mod hunks;
pub mod lines;
mod lock_files;
mod parents;
mod renumber;
pub mod resolvers;
pub mod rules;
mod start;
mod trees;

use adl_runner::{Gate, Run};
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
