//! `verdict-gate`: checks a reply against its contract and the facts, and decides.

mod audit;
mod generation;
mod outcome;
mod permission;
mod reply;
mod review;
mod undo;
mod validation;

use std::path::PathBuf;

use adl_dossier::{Reply, Task};
use adl_runner::{Gate, Input, Run};
use anyhow::Result;
use clap::{Parser, ValueEnum};

pub use review::answer as review_answer;

/// Check a model's reply against its contract and the recorded facts, and decide
#[derive(Parser)]
#[command(name = "verdict-gate", after_help = EXAMPLE)]
pub struct Tool {
    contract: Contract,
    /// Judge this text in place of the dossier's replies; `-` is stdin
    #[arg(long, value_name = "FILE")]
    reply: Option<PathBuf>,
}

const EXAMPLE: &str = "Example:\n  verdict-gate review --reply answer.md --jq .verdict.decision";

#[derive(Clone, Copy, ValueEnum)]
enum Contract {
    /// Whether an issue is ready to be worked on
    Validation,
    /// Whether a reply is a patch, a request for look-ups, or blocked
    Generation,
    /// Whether the change is approved, and which findings stand
    Review,
    /// Whether a growth audit is consistent and accounts for every hunk
    Audit,
    /// Whether a fix round's claims agree with its ledger
    Outcome,
    /// Which refused changes a trusted person asked for
    Permission,
}

impl Contract {
    /// The task whose reply it judges.
    fn task(self) -> Task {
        match self {
            Self::Validation => Task::Validation,
            Self::Generation => Task::Generation,
            Self::Review => Task::Review,
            Self::Audit => Task::Audit,
            Self::Outcome => Task::Autofix,
            Self::Permission => Task::Permission,
        }
    }
}

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        Input::with_text_from(self.reply.as_deref())
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let task = self.contract.task();
        // A candidate has an outcome even when no model was asked for it.
        if !matches!(self.contract, Contract::Outcome) && !run.dossier.needs(task)? {
            return Ok(Gate::Passed);
        }
        if let Some(file) = &self.reply {
            let text = run.text_of(file)?;
            run.dossier.set_replies(task, vec![Reply { text, ..Reply::default() }])?;
        }
        match self.contract {
            Contract::Validation => validation::judge(run),
            Contract::Generation => generation::judge(run),
            Contract::Review => review::judge(run),
            Contract::Audit => audit::judge(run),
            Contract::Outcome => outcome::judge(run),
            Contract::Permission => permission::judge(run),
        }
    }
}
