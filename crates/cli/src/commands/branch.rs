//! The commands that work on the current branch, with no issue or pull request.

use std::collections::BTreeSet;

use adl_dossier::{
    Dossier, Evidence, Guardrails, Item, Merge, Patch, Plan, Stage, Stop, TestStatus,
};
use adl_host::number;
use adl_text::escape;
use anyhow::Result;
use clap::Args;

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
    /// Allow what would be refused of this file, folder, function or test
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    allow: Vec<String>,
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
        let branch = read(&launcher, Stage::Review, self.changes.as_options())?;
        if branch.diff()?.is_none_or(|diff| diff.is_empty()) {
            let base = branch.get_or_default::<Item>()?.pull.unwrap_or_default().base_branch;
            crate::tell(format!("Nothing to review: there is no change from {base}."));
            return if options.json { crate::print_json(&branch) } else { Ok(()) }
                .map(|()| Exit::Fine);
        }
        let run = StageRun::new(&launcher, "review-branch", "review").of_stage(Stage::Review);
        report(&launcher, &run, &run.run(&[], Some(&branch))?.into_living()?)
    }
}

impl Check {
    pub fn run(self, options: &Options) -> Result<Exit> {
        let launcher = Launcher::open(options)?;
        let allowed = self.allow.iter().map(|name| format!("--allow={name}"));
        let own = allowed.chain([format!("--profile={}", self.profile), "--".into()]);
        let args: Vec<String> = own.chain(self.changes.as_options()).collect();
        let dossier = StageRun::new(&launcher, "check", "check").read(&args)?;
        let exit = exit_of(&dossier)?;
        if exit != Exit::Failed {
            launcher.render(&self.format, &dossier)?;
        }
        let guardrails: Guardrails = dossier.get_or_default()?;
        if guardrails.is_liftable() && self.format == "text" && !options.json {
            let offer = format!("To accept it, run:\n  {}\n", rerun_allowing(&guardrails));
            adl_runner::write_stdout(&escape::terminal(&offer))?;
        }
        Ok(exit)
    }
}

/// This command line once more, with all that the guardrails refused allowed.
fn rerun_allowing(guardrails: &Guardrails) -> String {
    let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let names: BTreeSet<String> = guardrails.lifts().into_iter().map(|lift| lift.name).collect();
    let words = typed.chain(names.into_iter().flat_map(|name| ["--allow".into(), name]));
    words.fold("adl".into(), |line, word| {
        format!("{line} {}", adl_loop::permissions::shell_word(&word))
    })
}

impl Conflicts {
    pub fn run(self, options: &Options) -> Result<Exit> {
        if let Some(number) = self.number {
            return self.job.run(Stage::Conflicts, number, options);
        }
        let launcher = Launcher::open(options)?;
        provider::check(&launcher, Stage::Conflicts)?;
        let base = Changes { base: self.base, staged: false }.as_options();
        let branch =
            read(&launcher, Stage::Conflicts, [base, vec!["--committed".into()]].concat())?;
        let run =
            StageRun::new(&launcher, "conflicts-branch", "conflicts").of_stage(Stage::Conflicts);
        let dossier = run.run(&[], Some(&branch))?.into_living()?;
        if options.json || dossier.has::<Stop>() || exit_of(&dossier)? != Exit::Fine {
            return report(&launcher, &run, &dossier);
        }
        adl_runner::write_stdout(&escape::terminal(&offer(&dossier)?)).map(|()| Exit::Fine)
    }
}

/// Tells of a merge that is made and not taken.
fn offer(dossier: &Dossier) -> Result<String> {
    let files = dossier.get_or_default::<Merge>()?.files;
    let resolved: String =
        files.iter().map(|file| format!("Resolved {} ({})\n", file.path, file.resolver)).collect();
    let checks = match dossier.get_or_default::<Evidence>()?.status {
        TestStatus::Pass => "The checks pass on the merge.",
        TestStatus::Preexisting => "Some checks fail on the merge, as they do without it.",
        _ => "The merge is untested.",
    };
    let commit = dossier.require::<Patch>("conflict-merge")?.commit;
    Ok(format!(
        "{resolved}{checks} Your branch has not moved; to take it:\n  git merge --ff-only {commit}\n"
    ))
}

/// With no thread there is nothing for `round-plan` to decide, so the plan only names the stage.
fn read(launcher: &Launcher, stage: Stage, options: Vec<String>) -> Result<Dossier> {
    let args = [vec!["read".into(), "--branch".into()], options].concat();
    let mut branch = Dossier::parse(&launcher.capture("forge-call", &args, None)?)?;
    branch.set(&Plan { stage, seq: 1, round: 1, ..Plan::default() });
    Ok(branch)
}

fn report(launcher: &Launcher, run: &StageRun, dossier: &Dossier) -> Result<Exit> {
    launcher.render("text", dossier)?;
    run.point_to_dossier(dossier)?;
    exit_of(dossier)
}
