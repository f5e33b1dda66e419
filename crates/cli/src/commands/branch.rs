//! The commands that work on the current branch, with no issue or pull request.

use adl_dossier::{Dossier, Patch, Stage, Stop};
use anyhow::Result;
use clap::Args;

use super::items::number;
use super::stage::Job;
use crate::launcher::Launcher;
use crate::stage_run::{StageRun, exit_of};
use crate::{Exit, Options, provider};

/// Review a pull request or, with no number, the current branch and its uncommitted work
#[derive(Args)]
#[command(after_help = "Examples:\n  adl review --base main\n  adl review 42 --forge github")]
pub struct Review {
    #[arg(value_name = "N", value_parser = number, conflicts_with_all = ["base", "staged"])]
    number: Option<u64>,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    job: Job,
}

/// Run the guardrails on the current branch and its uncommitted work, with no model
#[derive(Args)]
#[command(after_help = "Example:\n  adl check --base main --format sarif > adl.sarif")]
pub struct Check {
    #[command(flatten)]
    changes: Changes,
    /// `review` is for a person's change; `write`, for a machine's, refuses much more
    #[arg(long, default_value = "review", value_parser = ["review", "write"])]
    profile: String,
    /// `rdjsonl` is for reviewdog, and `github` prints Actions annotations
    #[arg(long, default_value = "text", value_parser = ["text", "sarif", "rdjsonl", "github"])]
    format: String,
}

/// Merge the base branch into a pull request or, with no number, REF into the current branch
#[derive(Args)]
#[command(after_help = "Example:\n  adl conflicts --base main")]
pub struct Conflicts {
    #[arg(value_name = "N", value_parser = number, conflicts_with = "base")]
    number: Option<u64>,
    /// What to merge in [default: the default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    job: Job,
}

#[derive(Args)]
struct Changes {
    /// What to compare with [default: the default branch, or on that branch its upstream]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Of the uncommitted work, take only what is staged
    #[arg(long)]
    staged: bool,
}

impl Changes {
    fn as_options(&self) -> Vec<String> {
        let base = self.base.iter().map(|base| format!("--base={base}"));
        base.chain(self.staged.then(|| "--staged".into())).collect()
    }
}

impl Review {
    pub fn run(self, options: &Options) -> Result<Exit> {
        if let Some(number) = self.number {
            return self.job.run(Stage::Review, number, options);
        }
        let launcher = Launcher::open(options)?;
        provider::check(&launcher, Stage::Review)?;
        let run = StageRun::new(&launcher, "review-branch", "review").of_stage(Stage::Review);
        exit_of(&run_and_print(&launcher, &run, &self.changes.as_options())?)
    }
}

impl Check {
    pub fn run(self, options: &Options) -> Result<Exit> {
        let launcher = Launcher::open(options)?;
        let args = [vec![self.profile], self.changes.as_options()].concat();
        let dossier = StageRun::new(&launcher, "check", "check").read(&args)?;
        let exit = exit_of(&dossier)?;
        if exit != Exit::Failed {
            launcher.render(&self.format, &dossier)?;
        }
        Ok(exit)
    }
}

impl Conflicts {
    pub fn run(self, options: &Options) -> Result<Exit> {
        if let Some(number) = self.number {
            return self.job.run(Stage::Conflicts, number, options);
        }
        let launcher = Launcher::open(options)?;
        provider::check(&launcher, Stage::Conflicts)?;
        let run = StageRun::new(&launcher, "conflicts-branch", "conflicts");
        let args = Changes { base: self.base, staged: false }.as_options();
        let dossier = run_and_print(&launcher, &run.of_stage(Stage::Conflicts), &args)?;
        let exit = exit_of(&dossier)?;
        if let Some(patch) = dossier.get::<Patch>()?
            && exit == Exit::Fine
            && !dossier.has::<Stop>()
            && !options.json
        {
            let next = format!(
                "Your branch has not moved. To take the merge:\n  git merge --ff-only {}\n",
                patch.commit
            );
            adl_runner::write_stdout(&next)?;
        }
        Ok(exit)
    }
}

fn run_and_print(launcher: &Launcher, run: &StageRun, args: &[String]) -> Result<Dossier> {
    let ended = run.run(args, None)?;
    if ended.died {
        return Err(crate::Reported.into());
    }
    launcher.render("text", &ended.dossier)?;
    run.point_to_dossier(&ended.dossier)?;
    Ok(ended.dossier)
}
