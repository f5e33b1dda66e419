//! One answer to one case, read from the dossier that the stage left.

use adl_dossier::{
    Again, Decision, Dossier, Entry, Evidence, Patch, Reply, Spend, Stage, Stop, StopCode,
    StopKind, TestStatus, Verdict,
};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{Expect, Named};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub case: String,
    pub stage: Stage,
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
        }
        let spend = Spend::of(&dossier.get_or_default::<Vec<Entry>>()?);
        let (stage, expect) = (case.stage, case.expect);
        Ok(Self { case: name.clone(), stage, expect, outcome, note, spend, replies })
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
        Decision::Valid | Decision::Approve => Outcome::Accepted,
        Decision::Invalid | Decision::RequestChanges => Outcome::Rejected,
        _ => Outcome::Error,
    };
    let reasons: Vec<_> = verdict.reasons.into_iter().map(|reason| reason.detail).collect();
    (outcome, reasons.join("; "))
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
