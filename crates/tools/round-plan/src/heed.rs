//! Ends a run that a person has stopped, or another run has overtaken, since it was planned.

use adl_dossier::{Latest, Marker, Patch, Plan, StopCode, Thread};
use adl_loop::markers::{End, Ending};
use adl_loop::policy::Facts;
use adl_runner::{Gate, Run};
use anyhow::Result;

pub(crate) fn heed(run: &mut Run) -> Result<Gate> {
    let Some(Latest { item, mut thread, range }) = run.dossier.get()? else {
        return Ok(Gate::Passed);
    };
    run.dossier.remove::<Latest>();
    // A job that is run again may find its push made, and then has to report it.
    if run.dossier.get::<Patch>()?.is_some_and(|patch| patch.commit == range.head) {
        return Ok(Gate::Passed);
    }
    thread.logins = run.dossier.get_or_default::<Thread>()?.logins;
    let planned = Facts::of(&run.dossier, run.config()?, adl_host::now())?;
    let (markers, state) = adl_loop::state::fold(&item, &range, &thread, &planned.labels);
    if planned.item.pull.is_none() && (item.pull.is_some() || item.linked_pull.is_some()) {
        return Ok(match was_overtaken(run, &markers)? {
            true => run.skip(StopCode::NothingToDo, "another run has opened the pull request"),
            false => Gate::Passed,
        });
    }
    Ok(match (Facts { item, range, state, ..planned }).may_go_on() {
        Ok(()) => Gate::Passed,
        Err(halt) => run.skip(halt.code, halt.reason),
    })
}

/// Whether other runs have finished their work since the plan, and this one has not.
fn was_overtaken(run: &Run, markers: &[Marker]) -> Result<bool> {
    let own = run.dossier.get_or_default::<Plan>()?.run;
    let known: Vec<Marker> = run.dossier.get_or_default()?;
    let known: Vec<End> = known.iter().filter_map(End::read).collect();
    let is_news = |end: &End| end.result == Ending::Done && !known.contains(end);
    let finished: Vec<End> = markers.iter().filter_map(End::read).filter(is_news).collect();
    Ok(!finished.is_empty() && finished.iter().all(|end| end.run != own))
}
