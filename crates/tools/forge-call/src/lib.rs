//! Reads an item from, or applies actions to, GitHub or the local forge.

mod apply;
mod branch;
mod commands;
mod commits;
mod event;
mod forge;
mod github;
mod kept;
mod latest;
mod local;
mod posts;
mod sweep;

use std::io::Write;
use std::path::PathBuf;

use adl_config::Loop;
use adl_dossier::{ForgeKind, Stage};
use adl_host::{Body, number};
use adl_runner::{Gate, Input, Run};
use anyhow::Result;
use clap::{Parser, Subcommand};

use forge::Forge;
use github::GitHub;
use local::{Actor, Local};

/// Read an item from, or apply actions to, GitHub or the local forge
#[derive(Parser)]
#[command(
    name = "forge-call",
    after_help = "Examples:\n  forge-call read 42 | marker-parse --only\n  \
                  forge-call read --branch | diff-budget"
)]
pub struct Tool {
    /// Where items live [default: ADL_FORGE, else github inside Actions, else local]
    #[arg(long, global = true, ignore_case = true)]
    forge: Option<ForgeKind>,
    /// Say what would be done, and change nothing (also ADL_DRY_RUN=1)
    #[arg(long, global = true)]
    dry_run: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a dossier from an issue, a pull request or the current branch
    Read {
        #[arg(value_parser = number,  conflicts_with = "Changes")]
        number: Option<u64>,
        /// Take the number from a webhook event [default with no number: GITHUB_EVENT_PATH]
        #[arg(long, value_name = "FILE", conflicts_with_all = ["number", "Changes"])]
        event: Option<PathBuf>,
        #[command(flatten)]
        changes: branch::Changes,
    },
    /// In mid-run, add the item as it stands now, for `round-plan heed`
    Reread,
    /// Bring the commits of the dossier's `range` into this checkout
    Fetch,
    /// Make the patch that `/adl allow` accepted the candidate, if the plan names one
    Resume,
    /// Carry out the dossier's actions, in order
    Apply {
        /// On GitHub, also start the workflow of the stage that `next` names
        #[arg(long)]
        dispatch: bool,
    },
    /// Open an issue, or with --branch a pull request
    Open {
        #[arg(long, allow_hyphen_values = true)]
        title: String,
        #[command(flatten)]
        body: Body,
        #[arg(long)]
        branch: Option<String>,
        /// The branch to merge into [default: the default branch]
        #[arg(long, requires = "branch")]
        base: Option<String>,
    },
    /// Change an item's title or body
    Edit {
        #[arg(value_parser = number)]
        number: u64,
        #[arg(long, allow_hyphen_values = true, required_unless_present = "Body")]
        title: Option<String>,
        #[command(flatten)]
        body: Body,
    },
    /// Comment as yourself
    Comment {
        #[arg(value_parser = number)]
        number: u64,
        #[arg(allow_hyphen_values = true, required_unless_present = "body_file")]
        text: Option<String>,
        /// Take the text from a file, or from stdin for `-`
        #[arg(long, value_name = "FILE", conflicts_with = "text")]
        body_file: Option<PathBuf>,
    },
    /// Add or remove an item's labels
    Label {
        #[arg(value_parser = number)]
        number: u64,
        #[arg(long, value_name = "LABEL", required_unless_present = "remove")]
        add: Vec<String>,
        #[arg(long, value_name = "LABEL")]
        remove: Vec<String>,
    },
    /// Close an item
    Close {
        #[arg(value_parser = number)]
        number: u64,
    },
    /// Print the open items as JSON
    List {
        /// Only pull requests
        #[arg(long)]
        pulls: bool,
    },
    /// Start a workflow run for each open item that may need STAGE, and print their numbers
    Sweep {
        /// review, fix or conflicts
        stage: Stage,
    },
    /// Print what is known of the token's rights and the repository's settings
    Probe,
    /// Create the configured labels
    Labels {
        /// Also correct the colours and descriptions of those that exist
        #[arg(long)]
        update: bool,
    },
}

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        match &self.command {
            Command::Apply { .. } | Command::Fetch | Command::Reread | Command::Resume => {
                Input::Dossier
            }
            Command::Open { body: Body { body_file, .. }, .. }
            | Command::Edit { body: Body { body_file, .. }, .. }
            | Command::Comment { body_file, .. }
                if body_file.as_ref().is_some_and(|file| file.as_os_str() == "-") =>
            {
                Input::Text
            }
            _ => Input::Nothing,
        }
    }

    fn works_after_stop(&self) -> bool {
        true
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        match (commands::execute(self, run), &self.command) {
            (Ok(()), _) => Ok(Gate::Passed),
            (
                Err(error),
                Command::Apply { .. } | Command::Fetch | Command::Reread | Command::Resume,
            ) => Err(error),
            // With no item there is nobody to tell, so these fail with nothing on stdout.
            (Err(error), _) => Err(adl_runner::unreadable(error)),
        }
    }
}

impl Tool {
    fn is_dry_run(&self) -> bool {
        self.dry_run || adl_host::is_on("ADL_DRY_RUN")
    }

    fn connect(&self, run: &Run, actor: Actor) -> Result<Box<dyn Forge>> {
        Ok(match adl_host::chosen_forge(self.forge)? {
            ForgeKind::Local => Box::new(Local::open(&run.repo, actor)?),
            ForgeKind::Github => Box::new(GitHub::connect(&run.repo, run.load::<Loop>()?.logins)?),
        })
    }
}

/// Tells the user what a dry run leaves undone.
fn would(step: &str) {
    let text = adl_text::escape::terminal(&adl_secrets::redact(step));
    match adl_host::in_workflow() {
        true => adl_host::Event::info("dry_run").with("would", text).emit(),
        // A closed stderr is no reason to fail.
        false => drop(writeln!(std::io::stderr(), "forge-call: would {text}")),
    }
}
