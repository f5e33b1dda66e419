//! Reads the item again in mid-run, so that what a person said meanwhile can end the run.

use adl_dossier::{Entry, Item, Latest, Patch, Stop};
use adl_runner::Run;
use anyhow::Result;

use crate::Tool;
use crate::forge::Reading;
use crate::local::Actor;

pub fn reread(tool: &Tool, run: &mut Run) -> Result<()> {
    let item: Item = run.dossier.get_or_default()?;
    // Until a model, a check or a merge has taken time, the first reading is as good.
    let has_worked = run.dossier.has::<Vec<Entry>>() || run.dossier.has::<Patch>();
    if has_worked && item.forge().is_some() && !run.dossier.has::<Stop>() {
        let Reading { item, thread, range } =
            tool.connect(run, Actor::Person)?.read(item.number)?;
        run.dossier.set(&Latest { item, thread, range });
    }
    Ok(())
}
