//! How a run ended, as the counters see it.

use adl_dossier::{Decision, Plan, ReviewDecision, Stage, Stop, StopCode, StopKind};
use adl_loop::markers::Ending;

pub(crate) struct Ended {
    pub result: Ending,
    /// Why a person is called, if one is.
    pub handoff: Option<StopCode>,
}

impl Ended {
    pub fn of(plan: &Plan, stop: Option<&Stop>, decision: Option<Decision>) -> Self {
        let quietly = |result| Self { result, handoff: None };
        let to_person = |code| Self { result: Ending::Refused, handoff: Some(code) };
        let Some(stop) = stop else {
            return quietly(match (plan.stage, decision) {
                (Stage::Review, Some(Decision::Review(ReviewDecision::Approve))) => {
                    Ending::Approved
                }
                _ if plan.only_open => Ending::Done,
                (_, None | Some(Decision::Rejected)) => Ending::Failed,
                _ => Ending::Done,
            });
        };
        match (stop.kind, stop.code, plan.stage) {
            // Generating again would meet the same branch.
            (_, StopCode::HeadMoved, Stage::Generation) => to_person(StopCode::BranchInUse),
            (_, StopCode::HeadMoved, _) => quietly(Ending::Dropped),
            (_, code, _) if code.is_pause() => quietly(Ending::Dropped),
            (_, StopCode::Deferred, _) if stop.until.is_some() => quietly(Ending::Dropped),
            // The next round audits afresh; the failure streak bounds that.
            (_, StopCode::AuditRejected, _) => quietly(Ending::Failed),
            // That is the trial's result, which holds only until either branch moves.
            (StopKind::Refused, ..) if plan.trial => quietly(Ending::Done),
            (StopKind::Refused, code, _)
            | (_, code @ (StopCode::PromptTooLarge | StopCode::SpendCap), _) => {
                // A cap that a tool met in mid-run is lifted like any other handoff.
                to_person(if code.is_cap() { StopCode::SpendCap } else { code })
            }
            (StopKind::Skipped, StopCode::NothingToDo, Stage::Autofix | Stage::Conflicts) => {
                quietly(Ending::Done)
            }
            // Another run got there first.
            (StopKind::Skipped, StopCode::NothingToDo, Stage::Generation) => {
                quietly(Ending::Dropped)
            }
            _ => quietly(Ending::Failed),
        }
    }

    /// Infrastructure failures spend no attempt and leave the feedback live.
    pub fn counts(&self) -> bool {
        !matches!(self.result, Ending::Failed | Ending::Dropped)
    }
}
