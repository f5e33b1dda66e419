//! The events that end a stage: how it was decided, and a summary that shows it did not die.

use adl_dossier::{Decision, Dossier, Stage, Stop, StopCode, StopKind, ValidationDecision};
use adl_host::Event;
use adl_records::StageRun;
use anyhow::Result;

/// Each step, by the key that it leaves in the dossier.
const STEPS: [(&str, &str); 9] = [
    ("read", "item"),
    ("plan", "plan"),
    ("prompt", "prompts"),
    ("model", "replies"),
    ("patch", "patch"),
    ("guardrails", "guardrails"),
    ("checks", "evidence"),
    ("verdict", "verdict"),
    ("publish", "next"),
];

pub fn emit(dossier: &Dossier, run: Option<&StageRun>) -> Result<()> {
    let elapsed = run.map(|run| adl_host::now().duration_since(run.started_at));
    let elapsed = elapsed.and_then(|elapsed| elapsed.try_into().ok()).unwrap_or_default();
    for event in run.map(outcome).unwrap_or_default() {
        event.took(elapsed).emit();
    }
    let stop: Option<Stop> = dossier.get()?;
    let failure = stop.iter().filter(|stop| stop.kind == StopKind::Error);
    let errors: Vec<_> = failure.map(|stop| &stop.reason).collect();
    let done = STEPS.iter().filter(|(_, key)| dossier.raw(key).is_some());
    let spend = run.map(StageRun::spend).unwrap_or_default();
    Event::info("run_summary")
        .took(elapsed)
        .with("success", errors.is_empty())
        .with("steps_completed", done.map(|(step, _)| step).collect::<Vec<_>>())
        .with("errors", errors)
        .with("stop", stop.as_ref().map(|stop| stop.code))
        .with("tokens", spend.tokens)
        .with("cost_usd", spend.cost_usd)
        .emit();
    Ok(())
}

fn outcome(run: &StageRun) -> Vec<Event> {
    let decided = run.decision.map(|decision| {
        let name = match (run.stage, decision) {
            (Stage::Validation, Decision::Validation(ValidationDecision::Valid)) => "pass",
            (Stage::Validation, _) => "fail",
            _ => "verdict",
        };
        Event::info(name).with("decision", decision).with("reasons", &run.reasons)
    });
    let pushed = run.pushed.as_ref().map(|sha| Event::info("push").with("sha", sha));
    let opened = run.opened.map(|pull| Event::info("pull_opened").with("pull", pull));
    let capped = run.stop.as_ref().filter(|stop| stop.code == StopCode::RoundCap);
    let capped = capped.map(|_| Event::info("max_attempts_reached"));
    [decided, pushed, opened, capped].into_iter().flatten().collect()
}
