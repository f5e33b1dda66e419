//! `round-close`: decides the push, the comments, the markers, the labels and the next stage.

mod ended;
mod fix;
mod forecast;
mod labels;
mod notices;
mod permissions;
mod push;
mod report;
mod review;
mod writes;

use adl_dossier::{Action, Again, Dossier, Item, Next, Plan, State, Stop, StopCode, StopKind};
use adl_loop::policy::Facts;
use adl_runner::{Gate, Run};
use anyhow::Result;
use clap::{Parser, ValueEnum};

pub use forecast::preview;

/// Decide a round's push, comments, markers and labels, and the next stage
#[derive(Parser)]
#[command(name = "round-close", after_help = EXAMPLE)]
pub struct Tool {
    /// Decide only this step's actions
    step: Option<Step>,
}

const EXAMPLE: &str = "Example:\n  round-close < dossier.json | report-render --jq .actions";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Step {
    /// Record that the run has begun, before its first model call
    Start,
    /// Push the verified candidate, so that the report can say what the forge did
    Push,
}

impl adl_runner::Tool for Tool {
    fn works_after_stop(&self) -> bool {
        true
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let is_read =
            run.dossier.has::<Item>() && run.dossier.has::<State>() && run.dossier.has::<Plan>();
        if !is_read && run.dossier.has::<Stop>() {
            // The stage failed before it knew the item, so there is nowhere to say so.
            return Ok(Gate::Passed);
        }
        let facts = Facts::of(&run.dossier, run.config()?, adl_host::now())?;
        close(&mut run.dossier, &facts, self.step)?;
        Ok(Gate::Passed)
    }
}

/// Sets `actions`, and after the last step `next`.
pub fn close(dossier: &mut Dossier, facts: &Facts, step: Option<Step>) -> Result<()> {
    let plan: Plan = dossier.require("round-plan")?;
    let mut actions: Vec<Action> = Vec::new();
    if step == Some(Step::Start) {
        if !dossier.has::<Stop>() {
            actions = report::start(facts, &plan);
        }
        dossier.set(&actions);
        return Ok(());
    }
    // No pass is left to answer it.
    if let Some(again) = dossier.get::<Again>()? {
        dossier.remove::<Again>();
        if !dossier.has::<Stop>() {
            dossier.set(&Stop::new(StopKind::Refused, again.reason.stop_code(), again.feedback));
        }
    }
    if plan.only_open && dossier.get::<Stop>()?.is_some_and(|stop| stop.kind == StopKind::Skipped) {
        // That stop only kept the model and the gates idle.
        dossier.remove::<Stop>();
    }
    if !dossier.has::<Stop>() {
        match push::actions(dossier, facts, &plan)? {
            Ok(push) => actions = push,
            Err(missing) => dossier.set(&Stop::new(StopKind::Error, StopCode::Failed, missing)),
        }
    }
    if step.is_none() {
        let next: Next = report::actions(dossier, facts, &plan, &mut actions)?;
        dossier.set(&next);
    }
    dossier.set(&actions);
    Ok(())
}
