//! One record in words, as a step on its item's timeline.

use adl_dossier::{Decision, ItemStatus, ReviewDecision, StopKind, ValidationDecision};
use adl_records::{Record, StageRun};
use adl_text::wording::duration;

use crate::cost::spend;

pub struct Step {
    pub time: String,
    pub stage: &'static str,
    pub outcome: String,
    pub tone: Tone,
    pub details: Vec<String>,
    /// Time taken and spend.
    pub price: String,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Changed,
    Doubtful,
    Bad,
    Merged,
    Quiet,
}

impl Step {
    pub fn of(record: &Record) -> Self {
        let time = record.at.strftime("%b %-d %H:%M").to_string();
        let Some(run) = &record.run else {
            let (stage, tone) = match record.closed {
                Some(ItemStatus::Merged) => ("merged", Tone::Merged),
                _ => ("closed", Tone::Quiet),
            };
            let outcome = format!("#{}", record.item);
            return Self { time, stage, outcome, tone, details: Vec::new(), price: String::new() };
        };
        let (outcome, tone) = outcome(run);
        let took = duration(milliseconds(record, run));
        let price = format!("{took}, {}", spend(run.spend()));
        Self { time, stage: run.stage.command(), outcome, tone, details: details(run), price }
    }
}

pub fn milliseconds(record: &Record, run: &StageRun) -> u64 {
    u64::try_from(record.at.as_millisecond() - run.started_at.as_millisecond()).unwrap_or(0)
}

/// The one word for how a run ended.
pub fn cause(run: &StageRun) -> String {
    let stop = run.stop.as_ref().map(|stop| stop.code.to_string());
    let decision = || run.decision.map(|decision| decision.to_string().to_ascii_lowercase());
    stop.or_else(decision).unwrap_or_else(|| "done".to_owned())
}

fn outcome(run: &StageRun) -> (String, Tone) {
    let cause = cause(run).replace('_', " ");
    match (run.stop.as_ref().map(|stop| stop.kind), &run.pushed, run.decision) {
        (Some(StopKind::Error), ..) => (format!("error: {cause}"), Tone::Bad),
        (_, Some(sha), _) => (format!("pushed {sha:.7}"), Tone::Changed),
        (Some(StopKind::Refused), ..) => (format!("refused: {cause}"), Tone::Bad),
        (Some(StopKind::Skipped), ..) => (format!("stopped: {cause}"), Tone::Quiet),
        (.., Some(Decision::Review(ReviewDecision::Approve))) => {
            ("approved".to_owned(), Tone::Good)
        }
        (.., Some(Decision::Validation(ValidationDecision::Valid))) => {
            ("ready".to_owned(), Tone::Good)
        }
        (.., Some(Decision::Validation(ValidationDecision::Invalid))) => {
            ("not ready".to_owned(), Tone::Doubtful)
        }
        (.., Some(Decision::Review(ReviewDecision::RequestChanges))) => {
            ("changes requested".to_owned(), Tone::Doubtful)
        }
        (.., Some(Decision::Review(ReviewDecision::Withheld))) => {
            ("approval withheld".to_owned(), Tone::Doubtful)
        }
        _ => (cause, Tone::Quiet),
    }
}

fn details(run: &StageRun) -> Vec<String> {
    let mut details = Vec::new();
    details.extend(run.audit.map(|audit| format!("growth audit: {audit}")));
    details.extend(run.retries.chunk_by(PartialEq::eq).map(|same| match same.len() {
        1 => format!("asked again: {}", same[0]),
        times => format!("asked again {times} times: {}", same[0]),
    }));
    details.extend(run.stop.iter().map(|stop| stop.reason.clone()).filter(|why| !why.is_empty()));
    if run.decision == Some(Decision::Review(ReviewDecision::Withheld)) {
        details.push(run.reasons.join(", "));
    }
    let findings = run.findings.iter();
    details.extend(
        findings.map(|found| format!("{} {}: {}", found.severity, found.path, found.message)),
    );
    details
}
