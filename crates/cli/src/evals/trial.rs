//! One answer to one case, read from the dossier that the stage left.

use adl_dossier::{
    Again, Decision, Dossier, Entry, Evidence, Exchanges, Guardrails, Patch, Reply, ReviewDecision,
    Spend, Stop, StopCode, StopKind, Task, TestStatus, ValidationDecision, Verdict,
};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::evals::{Expect, Named};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub case: String,
    #[serde(rename = "stage")]
    pub task: Task,
    pub expect: Option<Expect>,
    pub outcome: Outcome,
    /// Why, in the words of the tool that decided.
    #[serde(default)]
    pub note: String,
    #[serde(default)]
    pub spend: Spend,
    /// Every reply of every pass, in order.
    pub replies: Vec<Reply>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Accepted,
    Rejected,
    Fixed,
    /// The gates let a patch through that fails the hidden test.
    WrongFix,
    NoFix,
    /// No usable answer: a failed request, a broken reply or a withheld approval.
    Error,
}

impl Trial {
    /// `hidden_test` runs a command on a commit.
    pub fn judge(
        Named { name, case }: &Named,
        dossier: &Dossier,
        hidden_test: impl FnOnce(&str, &str) -> Result<Evidence>,
    ) -> Result<Self> {
        let (outcome, note) = match (halt(dossier)?, &case.hidden_test, dossier.get::<Patch>()?) {
            _ if case.task == Task::Permission => permitted(dossier)?,
            (Some(stop), Some(_), _) if is_an_answer(&stop) => (Outcome::NoFix, stop.reason),
            (Some(stop), ..) if dossier.get::<Verdict>()?.is_none() || !is_an_answer(&stop) => {
                (Outcome::Error, stop.reason)
            }
            (_, Some(command), Some(patch)) => tested(hidden_test(command, &patch.commit)?),
            (_, Some(_), None) => (Outcome::NoFix, "there is no patch".to_owned()),
            (_, None, _) => judged(dossier.get()?),
        };
        let mut replies = Vec::new();
        for pass in dossier.get_or_default::<Vec<Dossier>>()?.iter().chain([dossier]) {
            replies.extend(pass.get_or_default::<Vec<Reply>>()?);
            replies.extend(
                pass.get_or_default::<Exchanges>()?.into_values().flat_map(|it| it.replies),
            );
        }
        let spend = Spend::of(&dossier.get_or_default::<Vec<Entry>>()?);
        let (task, expect) = (case.task, case.expect);
        Ok(Self { case: name.clone(), task, expect, outcome, note, spend, replies })
    }

    pub fn is_correct(&self) -> bool {
        matches!(
            (self.expect, self.outcome),
            (Some(Expect::Accept), Outcome::Accepted)
                | (Some(Expect::Reject), Outcome::Rejected)
                | (None, Outcome::Fixed)
        )
    }

    /// The model was never reached.
    pub fn is_unanswered(&self) -> bool {
        self.outcome == Outcome::Error && self.replies.is_empty()
    }
}

/// A request for another pass that nothing took up is a refusal.
fn halt(dossier: &Dossier) -> Result<Option<Stop>> {
    let refusal =
        |again: Again| Stop::new(StopKind::Refused, again.reason.stop_code(), again.feedback);
    Ok(dossier.get::<Stop>()?.or(dossier.get()?.map(refusal)))
}

fn is_an_answer(stop: &Stop) -> bool {
    stop.kind != StopKind::Error && !matches!(stop.code, StopCode::BrokenReply | StopCode::Deferred)
}

fn judged(verdict: Option<Verdict>) -> (Outcome, String) {
    let Some(verdict) = verdict else { return (Outcome::Error, "there is no verdict".to_owned()) };
    let outcome = match verdict.decision {
        Decision::Validation(ValidationDecision::Valid)
        | Decision::Review(ReviewDecision::Approve) => Outcome::Accepted,
        Decision::Validation(ValidationDecision::Invalid)
        | Decision::Review(ReviewDecision::RequestChanges) => Outcome::Rejected,
        _ => Outcome::Error,
    };
    let reasons: Vec<_> = verdict.reasons.into_iter().map(|reason| reason.detail).collect();
    (outcome, reasons.join("; "))
}

fn permitted(dossier: &Dossier) -> Result<(Outcome, String)> {
    let exchange = dossier.exchange(Task::Permission)?;
    let guardrails: Guardrails = dossier.get_or_default()?;
    let quotes: Vec<_> = guardrails.permissions.iter().map(|used| &*used.quote).collect();
    Ok(match exchange.failure {
        Some(failure) => (Outcome::Error, failure),
        None if exchange.replies.is_empty() => {
            (Outcome::Error, "nothing was refused that the task could be asked about".to_owned())
        }
        None if guardrails.passed => (Outcome::Accepted, quotes.join("; ")),
        None => (Outcome::Rejected, halt(dossier)?.map(|stop| stop.reason).unwrap_or_default()),
    })
}

fn tested(evidence: Evidence) -> (Outcome, String) {
    let outcome = match evidence.status {
        TestStatus::Pass => Outcome::Fixed,
        _ if evidence.checks.is_empty() => Outcome::Error,
        _ => Outcome::WrongFix,
    };
    let output = evidence.checks.first().map_or(evidence.problem, |check| check.output());
    (outcome, output.lines().next_back().unwrap_or_default().to_owned())
}
