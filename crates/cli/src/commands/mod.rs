//! One module for each command, or for a few that share their work.

mod branch;
mod config;
mod demo;
mod doctor;
mod eval;
mod explain;
mod init;
mod items;
mod manuals;
mod run;
mod stage;
mod stats;

use adl_dossier::Stage;
use anyhow::Result;
use clap::Subcommand;

use crate::{Exit, Options, Tools};

#[derive(Subcommand)]
pub enum Command {
    Demo(demo::Demo),
    Init(init::Init),
    /// Try the keys, the config, the checks and the GitHub settings, and say how to mend each
    #[command(after_help = "Example:\n  adl doctor --forge github")]
    Doctor,
    Issue(items::Issue),
    Pr(items::Pr),
    Edit(items::Edit),
    Comment(items::Comment),
    /// Print an item and its thread
    #[command(after_help = "Example:\n  adl show 1")]
    Show(items::Number),
    /// List the open issues and pull requests
    #[command(after_help = "Example:\n  adl list --json")]
    List,
    /// Close an item
    #[command(after_help = "Example:\n  adl close 1")]
    Close(items::Number),
    Run(run::Run),
    /// Say where an item stands and why
    #[command(after_help = "Example:\n  adl status 42 --forge github")]
    Status(items::Number),
    /// Clear an item's counters and brakes
    #[command(after_help = "Example:\n  adl reset 1 && adl run 1")]
    Reset(items::Number),
    /// Judge whether an issue is ready to be worked on
    #[command(after_help = "Example:\n  adl validate 1 --dry-run")]
    Validate(stage::Single),
    /// Turn a validated issue into a branch and a draft pull request
    #[command(after_help = "Example:\n  adl generate 1")]
    Generate(stage::Single),
    Review(branch::Review),
    /// Answer a pull request's open findings with one commit
    #[command(after_help = "Example:\n  adl fix 42 --forge github --run-checks")]
    Fix(stage::Single),
    Conflicts(branch::Conflicts),
    Check(branch::Check),
    Explain(explain::Explain),
    Stats(stats::Stats),
    Eval(Box<eval::Eval>),
    /// Print every setting and where it is from
    #[command(after_help = "Example:\n  adl config | grep attempts")]
    Config,
    Completions(manuals::Completions),
    Man(manuals::Man),
}

impl Command {
    pub fn run(self, options: &Options, tools: Tools) -> Result<Exit> {
        match self {
            Self::Demo(demo) => demo.run(options),
            Self::Init(init) => init.run(options),
            Self::Doctor => doctor::run(options),
            Self::Issue(issue) => issue.run(options),
            Self::Pr(pr) => pr.run(options),
            Self::Edit(edit) => edit.run(options),
            Self::Comment(comment) => comment.run(options),
            Self::Show(item) => item.show(options),
            Self::List => items::list(options),
            Self::Close(item) => item.close(options),
            Self::Run(run) => run.run(options),
            Self::Status(item) => item.status(options),
            Self::Reset(item) => item.reset(options),
            Self::Validate(single) => single.run(Stage::Validation, options),
            Self::Generate(single) => single.run(Stage::Generation, options),
            Self::Review(review) => review.run(options),
            Self::Fix(single) => single.run(Stage::Autofix, options),
            Self::Conflicts(conflicts) => conflicts.run(options),
            Self::Check(check) => check.run(options),
            Self::Explain(explain) => explain.run(),
            Self::Stats(stats) => stats.run(options),
            Self::Eval(eval) => eval.run(options),
            Self::Config => config::print(options),
            Self::Completions(completions) => completions.run(tools),
            Self::Man(man) => man.run(tools),
        }
    }
}
