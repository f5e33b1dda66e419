//! What follows a run, and what a person can type.

use adl_dossier::{Dossier, Item, Next, Standing, Stop, StopCode, Verdict};
use adl_text::escape::{code_span, markdown_line};
use anyhow::Result;

use super::{Reader, offer};
use crate::advice::{Advisor, headline};
use crate::prose::paragraphs;

pub(crate) fn next_step(dossier: &Dossier) -> Result<String> {
    let reader = if adl_host::in_workflow() { Reader::Forge } else { Reader::Shell };
    Ok(paragraphs([standing(dossier)?, offer(dossier, reader)?]))
}

pub(crate) fn standing(dossier: &Dossier) -> Result<String> {
    let Some(next) = dossier.get::<Next>()? else { return Ok(String::new()) };
    let code = next.code.unwrap_or(StopCode::NothingToDo);
    let advisor = Advisor::of(dossier)?;
    let pull = dossier.get::<Item>()?.and_then(|item| item.pull);
    Ok(match (next.status, next.stage, pull) {
        (Standing::Run, Some(stage), _) => {
            format!("Next: `adl {} {}`.", stage.command(), next.item)
        }
        (Standing::Approved, _, Some(pull)) if code != StopCode::Closed && advisor.is_local() => {
            let (branch, base) = (pull.branch, pull.base_branch);
            let (read, take) = (
                code_span(&format!("git diff {base}...{branch}")),
                code_span(&format!("git merge {branch}")),
            );
            format!("Done: {}. Read it with {read}, and take it with {take}.", next.reason)
        }
        (Standing::Approved, ..) => format!("Done: {}.", next.reason),
        // The review or the stop has just said what happened.
        _ if code == StopCode::Withheld && dossier.has::<Verdict>() => advisor.advice(code),
        _ if dossier.get::<Stop>()?.is_some_and(|stop| stop.code == code) => advisor.advice(code),
        _ => {
            format!("{}: {}. {}", headline(code), markdown_line(&next.reason), advisor.advice(code))
                .trim_end()
                .into()
        }
    })
}
