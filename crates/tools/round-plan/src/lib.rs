//! `round-plan`: whether a stage runs, in which mode, and on which feedback.

mod heed;
mod pass;
mod plan;

use adl_dossier::Stage;
use adl_host::variable;
use adl_loop::policy::Facts;
use adl_runner::{Gate, Run};
use anyhow::Result;
use clap::{Parser, ValueEnum};

pub use plan::{Circumstances, Planned, plan};

/// Decide whether a stage runs, in which mode, and on which feedback
#[derive(Parser)]
#[command(name = "round-plan", after_help = EXAMPLE)]
pub struct Tool {
    stage: Question,
}

const EXAMPLE: &str = "Example:\n  forge-call read 7 | marker-parse | diff-budget | round-plan fix";

#[derive(Clone, Copy, ValueEnum)]
enum Question {
    #[value(alias = "validate")]
    Validation,
    #[value(alias = "generate")]
    Generation,
    Review,
    #[value(alias = "fix")]
    Autofix,
    Conflicts,
    /// Only say what the item needs next
    Next,
    /// Start the pass that `again` asks for, if it asks for one
    Pass,
    /// End the run if `forge-call reread` shows that a person has stopped it
    Heed,
}

impl adl_runner::Tool for Tool {
    fn works_after_stop(&self) -> bool {
        matches!(self.stage, Question::Pass | Question::Heed)
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let stage = match self.stage {
            Question::Pass => return pass::start(&mut run.dossier).map(|()| Gate::Passed),
            Question::Heed => return heed::heed(run),
            Question::Next => None,
            Question::Validation => Some(Stage::Validation),
            Question::Generation => Some(Stage::Generation),
            Question::Review => Some(Stage::Review),
            Question::Autofix => Some(Stage::Autofix),
            Question::Conflicts => Some(Stage::Conflicts),
        };
        let mut facts = Facts::of(&run.dossier, run.config()?, adl_host::now())?;
        let Some(stage) = stage else {
            run.dossier.set(&facts.next());
            return Ok(Gate::Passed);
        };
        let Planned { plan, findings, stop } = plan(&facts, stage, &circumstances(run, &facts)?);
        run.dossier.set(&plan);
        run.dossier.set(&findings);
        if let (Some(issue), Some(pull)) = (facts.state.issue, &mut facts.item.pull) {
            pull.issue = Some(issue);
            run.dossier.set(&facts.item);
        }
        if let Some(stop) = stop {
            run.stop(stop);
        }
        Ok(Gate::Passed)
    }
}

fn circumstances(run: &Run, facts: &Facts) -> Result<Circumstances> {
    let is_strangers_code = facts.item.pull.is_some()
        && !facts.is_own_branch()
        && facts.item.is_by_stranger(&run.dossier.get_or_default()?);
    let may_run_code =
        !is_strangers_code || adl_host::in_workflow() || adl_host::is_on("ADL_RUN_CHECKS");
    Ok(Circumstances {
        run: adl_host::run_id().unwrap_or_else(|| facts.now.as_microsecond().to_string()),
        has_agent: variable("ADL_AGENT_COMMAND").is_some(),
        may_run_code,
    })
}
