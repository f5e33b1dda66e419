//! One stage on one item: whole for a person, or some of its phases for a workflow's job.

use std::path::PathBuf;
use std::str::FromStr;

use adl_dossier::Stage;
use anyhow::{Result, ensure};
use clap::Args;
use strum::{Display, EnumString};

use super::items::Number;
use crate::launcher::Launcher;
use crate::stage_run::{StageRun, exit_of};
use crate::{Exit, Options, handover, provider, sandbox};

#[derive(Args)]
pub struct Single {
    #[command(flatten)]
    item: Number,
    #[command(flatten)]
    job: Job,
}

#[derive(Args)]
#[command(next_help_heading = "Options for a workflow's job", about = None, long_about = None)]
pub struct Job {
    /// Run only these of plan, agent, propose, verify and publish, from a dossier on stdin (plan needs
    /// none) to one on stdout. PHASE=FILE adopts the result of a job that is not trusted
    #[arg(long, value_name = "PHASE[=FILE]", value_delimiter = ',', requires = "number")]
    phase: Vec<Phase>,
    /// On GitHub, start the workflow of the next stage
    #[arg(long, requires = "number")]
    dispatch: bool,
}

#[derive(Clone)]
struct Phase {
    step: Step,
    adopt: Option<PathBuf>,
}

/// Named as the function in a stage's script.
#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
enum Step {
    Plan,
    Agent,
    Propose,
    Verify,
    Heed,
    Publish,
}

impl FromStr for Phase {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, file) = text.split_once('=').map_or((text, None), |(n, file)| (n, Some(file)));
        match (name.parse(), file) {
            (Ok(step @ (Step::Propose | Step::Verify)), _) | (Ok(step), None) => {
                Ok(Self { step, adopt: file.map(PathBuf::from) })
            }
            _ => Err("expected plan, agent, propose[=FILE], verify[=FILE], heed or publish"),
        }
    }
}

impl Phase {
    fn as_argument(&self, stage: Stage) -> Result<String> {
        let exists = match (self.step, &self.adopt) {
            (Step::Verify, _) => stage != Stage::Validation,
            (Step::Propose, Some(_)) | (Step::Agent, _) => stage.writes_patch(),
            _ => true,
        };
        let adopts = if self.adopt.is_some() { "=FILE" } else { "" };
        ensure!(exists, "{} has no phase {}{adopts}", stage.command(), self.step);
        Ok(match &self.adopt {
            Some(file) => format!("{}={}", self.step, std::path::absolute(file)?.display()),
            None => self.step.to_string(),
        })
    }
}

impl Single {
    pub fn run(self, stage: Stage, options: &Options) -> Result<Exit> {
        self.job.run(stage, self.item.number, options)
    }
}

impl Job {
    pub fn run(&self, stage: Stage, number: u64, options: &Options) -> Result<Exit> {
        let launcher = Launcher::open(options)?;
        let label = format!("{} #{number}", stage.command());
        let mut run = StageRun::new(&launcher, stage.command(), label).of_stage(stage);
        if let Some(login) = adl_host::asker() {
            run = run.with("ADL_ASKED_BY", login);
        }
        if self.dispatch {
            run = run.with("ADL_DISPATCH", 1);
        }
        let run = run.in_workflow_run();
        if self.phase.first().is_none_or(|first| first.step == Step::Plan) {
            sandbox::check(&launcher, stage)?;
        }
        if !self.phase.is_empty() {
            return self.run_phases(&launcher, &run, stage, number);
        }
        provider::check(&launcher, stage)?;
        let dossier = run.run_on(number)?;
        launcher.render("text", &dossier)?;
        run.point_to_dossier(&dossier)?;
        exit_of(&dossier)
    }

    /// A refusal or a failure travels on to the job that publishes, and only a failure fails that.
    fn run_phases(
        &self,
        launcher: &Launcher,
        run: &StageRun,
        stage: Stage,
        number: u64,
    ) -> Result<Exit> {
        let phases = self.phase.iter().map(|phase| phase.as_argument(stage));
        let args: Vec<String> =
            [Ok(number.to_string())].into_iter().chain(phases).collect::<Result<_>>()?;
        let has = |step| self.phase.iter().any(|phase| phase.step == step);
        let input = (!has(Step::Plan)).then(|| handover::receive(launcher)).transpose()?;
        let ended = run.run(&args, input.as_ref())?;
        let dossier =
            if has(Step::Publish) { run.report_death(number, ended)? } else { ended.dossier };
        let has_failed = exit_of(&dossier)? == Exit::Failed;
        handover::send(launcher, dossier)?;
        Ok(if has_failed && has(Step::Publish) { Exit::Failed } else { Exit::Fine })
    }
}
