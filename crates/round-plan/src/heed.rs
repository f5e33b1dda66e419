//! Ends a run that a person has stopped since it was planned.

use adl_dossier::{Latest, Patch, Thread};
use adl_loop_policy::Facts;
use adl_runner::{Gate, Run};
use anyhow::Result;

pub(crate) fn heed(run: &mut Run) -> Result<Gate> {
    let Some(Latest { item, mut thread, range }) = run.dossier.get()? else {
        return Ok(Gate::Open);
    };
    run.dossier.remove::<Latest>();
    // A job that is run again may find its push made, and then has to report it.
    let is_head = run.dossier.get::<Patch>()?.is_some_and(|patch| patch.commit == range.head);
    if is_head || item.linked_pull.is_some() {
        return Ok(Gate::Open);
    }
    thread.logins = run.dossier.get_or_default::<Thread>()?.logins;
    let planned = Facts::of(&run.dossier, run.config()?, adl_events::now())?;
    let state = adl_loop_state::fold(&item, &range, &thread, &planned.labels).1;
    Ok(match (Facts { item, range, state, ..planned }).may_go_on() {
        Ok(()) => Gate::Open,
        Err(halt) => run.skip(halt.code, halt.reason),
    })
}
