//! Starts a run for each open item that no event will wake.

use adl_config::{Label, Labels};
use adl_dossier::{Item, Stage};
use adl_runner::Run;
use anyhow::{Result, bail};

use crate::local::Actor;
use crate::{Tool, would};

pub fn sweep(tool: &Tool, run: &mut Run, swept: Stage) -> Result<()> {
    if matches!(swept, Stage::Validation | Stage::Generation) {
        bail!("a sweep is over pull requests: name review, fix or conflicts");
    }
    let labels: Labels = run.load()?;
    let mut forge = tool.connect(run, Actor::Loop)?;
    let mut numbers = Vec::new();
    for item in forge.list(matches!(swept, Stage::Review | Stage::Conflicts))? {
        let Some(stage) = stage_for(&item, swept, &labels) else { continue };
        match tool.is_dry_run() {
            true => would(&format!("start {} for #{}", stage.command(), item.number)),
            false => forge.dispatch(stage, item.number, &item.default_branch)?,
        }
        numbers.push(item.number);
    }
    run.print(serde_json::to_string(&numbers)? + "\n");
    Ok(())
}

/// Spares a runner where a listing already shows that `round-plan` would find nothing to do.
fn stage_for(item: &Item, swept: Stage, labels: &Labels) -> Option<Stage> {
    let has = |label: &Label| item.has_label(&label.name);
    if has(&labels.autofix.skip) {
        return None;
    }
    // Whichever stage a waiting item starts with, it hands over to the one that is due.
    let is_waiting = has(&labels.autofix.waiting);
    let Some(pull) = &item.pull else { return is_waiting.then_some(Stage::Validation) };
    let may_need = match swept {
        Stage::Conflicts => {
            // An approval may not have outlasted the base branch's move.
            let is_settled = has(&labels.review.approved)
                || pull.is_the_loops() && has(&labels.autofix.needs_human);
            pull.conflicting != Some(false) || has(&labels.conflicts.conflicting) || is_settled
        }
        Stage::Review => !pull.fork,
        _ => {
            let in_the_loop =
                pull.is_the_loops() || has(&labels.autofix.takeover) || has(&labels.review.changes);
            is_waiting || in_the_loop && (!pull.fork || pull.editable)
        }
    };
    may_need.then_some(swept)
}
