//! What each task's prompt holds. Slots are listed in the order in which spare room is offered.

mod audit;
mod conflicts;
mod patch;
mod permission;
mod review;

use adl_config::{Model, Models};
use adl_dossier::{Context, Coverage, Item, Plan, Prompt, Task};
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

pub(crate) fn fit(inputs: &Inputs) -> Result<(Vec<Prompt>, Option<Coverage>)> {
    let alone = |(prompt, coverage)| (vec![prompt], Some(coverage));
    let split = |(prompts, coverage)| (prompts, Some(coverage));
    match inputs.model.task {
        Task::Validation => validation(inputs).map(alone),
        Task::Generation => patch::generation(inputs).map(alone),
        Task::Autofix => patch::autofix(inputs).map(alone),
        Task::Audit => audit::fit(inputs).map(alone),
        Task::Review => review::fit(inputs).map(split),
        Task::Conflicts => conflicts::fit(inputs).map(split),
        Task::Permission => Ok((vec![permission::fit(inputs)?], None)),
    }
}

fn validation(Inputs { run, frame, context, .. }: &Inputs) -> Result<(Prompt, Coverage)> {
    run.dossier.require::<Item>("forge-call read")?;
    let slots = [
        Slot::new("item", 0.7, sections::item(&run.dossier)?),
        Slot::new("notes", 0.2, sections::notes(context, true)),
        Slot::new("notes", 0.0, sections::notes(context, false)),
    ];
    Ok(frame.fit(&[], &slots)?)
}
