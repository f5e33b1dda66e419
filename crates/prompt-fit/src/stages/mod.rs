//! What each stage's prompt holds. Slots are listed in the order in which spare room is offered.

mod audit;
mod conflicts;
mod patch;
mod review;

use adl_config::{Model, Models};
use adl_dossier::{Context, Coverage, Item, Plan, Prompt, Stage};
use adl_runner::Run;
use anyhow::Result;

use crate::allot::Slot;
use crate::frame::Frame;
use crate::sections;

pub(crate) struct Inputs<'a> {
    pub run: &'a Run,
    pub models: &'a Models,
    pub model: &'a Model,
    pub frame: &'a Frame<'a>,
    pub plan: &'a Plan,
    pub context: Context,
}

pub(crate) fn fit(inputs: &Inputs) -> Result<(Vec<Prompt>, Coverage)> {
    let alone = |(prompt, coverage)| (vec![prompt], coverage);
    match inputs.model.stage {
        Stage::Validation => validation(inputs).map(alone),
        Stage::Generation => patch::generation(inputs).map(alone),
        Stage::Autofix => patch::autofix(inputs).map(alone),
        Stage::Audit => audit::fit(inputs).map(alone),
        Stage::Review => review::fit(inputs),
        Stage::Conflicts => conflicts::fit(inputs),
    }
}

fn validation(Inputs { run, frame, plan, context, .. }: &Inputs) -> Result<(Prompt, Coverage)> {
    run.dossier.require::<Item>("forge-call read")?;
    let slots = [
        Slot::new("retry", 0.1, sections::feedback(plan)),
        Slot::new("item", 0.7, sections::item(&run.dossier)?),
        Slot::new("notes", 0.2, sections::notes(context, true)),
        Slot::new("retry", 0.0, sections::rejected_reply(plan)),
        Slot::new("notes", 0.0, sections::notes(context, false)),
    ];
    Ok(frame.fit(&[], &slots)?)
}
