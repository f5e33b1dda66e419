//! The growth audit. It is validated before any edit, and refused without a repair pass.

mod answer;
mod rules;

use adl_dossier::{
    AuditDecision, Coverage, Decision, Dossier, Finding, Plan, Reason, State, StopCode, Task,
    Verdict,
};
use adl_runner::{Gate, Run};
use anyhow::Result;

use crate::reply::{details, only_reply};
use rules::validate;

pub(crate) fn judge(run: &mut Run) -> Result<Gate> {
    let findings: Vec<Finding> = run.dossier.get_or_default()?;
    let state: State = run.dossier.get_or_default()?;
    let coverage = run.dossier.exchange(Task::Audit)?.coverage.unwrap_or_default();
    let checked = adl_replies::json_object(&only_reply(run, Task::Audit)?)
        .map_err(|error| vec![Reason::new(error.code(), error.to_string())])
        .and_then(|answer| validate(answer, &coverage.hunks, &findings, &state));
    let audit = match checked {
        Ok(audit) => audit,
        Err(reasons) => {
            let cause = details(&reasons);
            run.dossier.set(&Verdict::new(Decision::Rejected, reasons));
            return Ok(run.refuse(StopCode::AuditRejected, cause));
        }
    };
    if let Some(path) =
        unnumbered(&run.dossier, &coverage)?.filter(|_| audit.verdict == AuditDecision::Sound)
    {
        let cause = format!(
            "the audit's prompt had no room for every hunk of {path}, so it cannot find the change sound"
        );
        run.dossier
            .set(&Verdict::new(Decision::Rejected, vec![Reason::new("unseen_hunk", &cause)]));
        return Ok(run.refuse(StopCode::PromptTooLarge, cause));
    }
    run.dossier.set(&Verdict::new(Decision::Audit(audit.verdict), Vec::new()));
    run.dossier.set(&audit);
    Ok(match audit.verdict {
        AuditDecision::Conflict => {
            run.refuse(StopCode::AuditConflict, audit.question.unwrap_or(audit.rationale))
        }
        AuditDecision::Sound
            if findings.is_empty()
                && run.dossier.get::<Plan>()?.is_some_and(|plan| plan.kept.is_none()) =>
        {
            run.skip(
                StopCode::NothingToDo,
                "the audit found the growth sound, and nothing critical is open",
            )
        }
        _ => Gate::Passed,
    })
}

/// A file with a hunk that the prompt did not even list. Deleted and generated files are no growth.
fn unnumbered(dossier: &Dossier, coverage: &Coverage) -> Result<Option<String>> {
    let Some(diff) = dossier.diff()? else { return Ok(None) };
    let hunks = &coverage.hunks;
    let classes = adl_ecosystems::Classifier::default().with_measured(dossier.get_or_default()?);
    let is_unlisted = |file: &&adl_diff::FileDiff<'_>| {
        coverage.omitted.iter().any(|path| path == file.path())
            && file.new_path.is_some()
            && classes.classify(file.path()) != adl_dossier::Class::Generated
            && hunks.iter().filter(|hunk| hunk.path == file.path()).count() < file.hunks.len()
    };
    Ok(adl_diff::parse(&adl_diff::clean(&diff))?
        .iter()
        .find(is_unlisted)
        .map(|file| file.path().into()))
}
