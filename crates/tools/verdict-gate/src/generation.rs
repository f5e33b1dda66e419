//! Whether a patch reply is a patch at all. The repository's facts outrank the model's words.

use adl_dossier::{
    Again, AgainReason, Answer, Context, Decision, Disposition, Finding, GenerationDecision, Item,
    Patch, Plan, Proposal, Reason, Source, Stage, StopCode, Task, Verdict,
};
use adl_replies::{Change, PatchReply};
use adl_runner::{Gate, Run};
use anyhow::Result;

use crate::outcome;
use crate::reply::{broken, only_reply};

const ASKS_FOR_CODE: [&str; 3] = ["bug", "feature", "enhancement"];

/// A file that the reply or an agent's candidate changes.
struct Touched {
    path: String,
    is_new: bool,
}

pub(crate) fn judge(run: &mut Run) -> Result<Gate> {
    let reply = adl_replies::patch_reply(&only_reply(run, Task::Generation)?);
    let unwritable = run.dossier.get_or_default::<Context>()?.unwritable;
    if !unwritable.is_empty() {
        run.dossier.set(&reply.unwrap_or_default().proposal);
        let reason =
            format!("every file that the issue names is protected: {}", unwritable.join(", "));
        return Ok(blocked(run, "denylist", reason));
    }
    let reply = match reply {
        Ok(reply) => reply,
        Err(error) => return broken(run, Reason::new(error.code(), error.to_string())),
    };
    let mut proposal = reply.proposal.clone();
    let has_edits =
        run.dossier.has::<Patch>() || !reply.edits.is_empty() || !proposal.revert.is_empty();
    if has_edits && !run.may_ask_again(AgainReason::MoreFiles)? {
        // No turn is left for the answers, so the edits are judged as they are.
        proposal.requests = Default::default();
    }
    let is_final = proposal.requests.is_empty();
    let mut touched = touched(run, &reply)?;
    if let Some((patch, pass)) = run.dossier.last_built()? {
        touched.extend(touched_by(&patch)?);
        carry_over(&mut proposal, pass.get_or_default()?);
    }
    let findings: Vec<Finding> = run.dossier.get_or_default()?;
    if is_final && proposal.findings.is_empty() && !touched.is_empty() {
        proposal.findings = findings.iter().filter_map(attempted).collect();
    }
    let is_note = is_final && is_only_a_note(run, &touched)?;
    if is_note && proposal.planned_fix.is_none() {
        proposal.planned_fix = reply.edits.iter().find_map(|edit| match &edit.change {
            Change::Create(text) | Change::Whole(text) => Some(text.clone()),
            _ => None,
        });
    }
    run.dossier.set(&proposal);

    let stated = proposal.blocked_reason.clone().filter(|reason| !reason.trim().is_empty());
    let gives_only_a_reason = stated.is_some() && !has_edits && is_final;
    if proposal.blocked || gives_only_a_reason {
        let reason = stated.unwrap_or_else(|| "the model gave no reason".into());
        return Ok(blocked(run, "model", reason));
    }
    if is_note {
        let reason = "the issue asks for code, and the patch is only a note";
        return Ok(blocked(run, "notes_only", reason.into()));
    }
    if !is_final && !has_edits {
        let again = Again::looking_up(proposal.requests);
        let reason = Reason::new("more_files", &again.feedback);
        run.dossier.set(&Verdict::new(Decision::Rejected, vec![reason]));
        return run.ask_for(again);
    }
    // Checked here too, before the checks are paid for.
    let mut problems = outcome::unanswered(&findings, &proposal.findings);
    if touched.is_empty() {
        problems.extend(claims_without_edits(&proposal, &findings));
    }
    if is_final && !problems.is_empty() {
        return broken(run, Reason::of(problems[0].code.clone(), crate::reply::details(&problems)));
    }
    if is_final && touched.is_empty() {
        return outcome::without_changes(run, &proposal);
    }
    run.dossier.set(&Verdict::new(Decision::Generation(GenerationDecision::Proposed), Vec::new()));
    Ok(Gate::Passed)
}

/// A reply that finishes earlier edits need not say again what was said with them.
fn carry_over(proposal: &mut Proposal, earlier: Proposal) {
    if proposal.summary.trim().is_empty() {
        proposal.summary = earlier.summary;
    }
    for answer in earlier.findings {
        if proposal.findings.iter().all(|own| own.id != answer.id) {
            proposal.findings.push(answer);
        }
    }
}

fn touched_by(patch: &Patch) -> Result<Vec<Touched>> {
    let file = |file: adl_diff::FileDiff<'_>| Touched {
        path: file.path().into(),
        is_new: file.old_path.is_none(),
    };
    Ok(adl_diff::parse(&patch.diff.0)?.into_iter().map(file).collect())
}

fn touched(run: &Run, reply: &PatchReply) -> Result<Vec<Touched>> {
    if let Some(patch) = run.dossier.get::<Patch>()? {
        return touched_by(&patch);
    }
    let edit = |edit: &adl_replies::Edit| Touched {
        path: edit.path.clone(),
        is_new: matches!(edit.change, Change::Create(_) | Change::Whole(_)),
    };
    Ok(reply.edits.iter().map(edit).collect())
}

/// A patch that comes with no account is taken as an attempt at whatever the next review checks
/// again. A person's finding has no such check, so it always needs an answer.
fn attempted(finding: &Finding) -> Option<Answer> {
    let reason = "the reply did not say; the next review checks".to_owned();
    let answer =
        Answer { id: finding.id.clone(), disposition: Disposition::Applied, reason, sha: None };
    (finding.source != Some(Source::Person)).then_some(answer)
}

fn is_only_a_note(run: &Run, touched: &[Touched]) -> Result<bool> {
    let item: Item = run.dossier.get_or_default()?;
    let is_note = |file: &Touched| {
        file.is_new && file.path.to_lowercase().ends_with(".md") && !file.path.starts_with("docs/")
    };
    let is_first_patch =
        run.dossier.get::<Plan>()?.is_none_or(|plan| plan.stage == Stage::Generation);
    let wants_code = is_first_patch && ASKS_FOR_CODE.iter().any(|label| item.has_label(label));
    if !wants_code || touched.is_empty() || !touched.iter().all(is_note) {
        return Ok(false);
    }
    // A whole file may also replace one that exists.
    let Some(range) = run.dossier.get::<adl_dossier::Range>()? else { return Ok(true) };
    let mut objects = run.repo.objects()?;
    for file in touched {
        if objects.read(format!("{}:{}", range.head, file.path))?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn claims_without_edits(proposal: &Proposal, findings: &[Finding]) -> Option<Reason> {
    let is_claim = |answer: &&Answer| answer.disposition == Disposition::Applied;
    match proposal.findings.iter().find(is_claim) {
        Some(answer) => Some(format!("{} is called applied, and the reply has no edit", answer.id)),
        None => findings
            .is_empty()
            .then(|| "the reply has no edit and does not say that it is blocked".into()),
    }
    .map(|detail| Reason::new("no_edits", detail))
}

fn blocked(run: &mut Run, source: &str, reason: String) -> Gate {
    run.dossier.set(&Verdict::new(
        Decision::Generation(GenerationDecision::Blocked),
        vec![Reason::new(source, &reason)],
    ));
    run.refuse(StopCode::Blocked, reason)
}
