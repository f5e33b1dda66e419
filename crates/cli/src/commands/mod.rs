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
    Doctor,
    Issue(items::Issue),
    Pr(items::Pr),
    Edit(items::Edit),
    Comment(items::Comment),
    /// Print an item and its thread
    Show(items::Number),
    /// List the open issues and pull requests
    List,
    /// Close an item
    Close(items::Number),
    Run(run::Run),
    /// Say where an item stands and why
    Status(items::Number),
    /// Clear an item's counters and brakes
    Reset(items::Number),
    /// Judge whether an issue is ready to be worked on
    Validate(stage::Single),
    /// Turn a validated issue into a branch and a draft pull request
    Generate(stage::Single),
    Review(branch::Review),
    /// Answer a pull request's open findings with one commit
    Fix(stage::Single),
    Conflicts(branch::Conflicts),
    Check(branch::Check),
    Explain(explain::Explain),
    Stats(stats::Stats),
    Eval(eval::Eval),
    /// Print every setting and where it is from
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
