//! Control flow as data: `stop`, `again`, `passes` and `next`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Dossier, Malformed, Requests, Stage, Timestamp, is_default, section};

/// Ends a stage early. Later tools pass it on; the publishing ones tell the user and never push.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    pub kind: StopKind,
    #[serde(default)]
    pub code: StopCode,
    /// The recorded cause, quoted word for word when a person is told.
    #[serde(default)]
    pub reason: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool: String,
    /// When deferred work may start again.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<crate::Time>")]
    pub until: Option<Timestamp>,
}
section!("stop", Stop);

impl Stop {
    pub fn new(kind: StopKind, code: StopCode, reason: impl Into<String>) -> Self {
        Self { kind, code, reason: reason.into(), tool: String::new(), until: None }
    }
}

keywords! {
    pub enum StopKind {
        /// There is nothing to do, or not now.
        Skipped,
        /// A gate said no.
        Refused,
        /// A tool or a service failed.
        Error,
    }

    /// Why a stage stopped. The runbook has a row for each.
    #[derive(Default)]
    pub enum StopCode {
        NothingToDo,
        Closed,
        Untrusted,
        NotOurs,
        NotReady,
        Stopped,
        SkipLabel,
        Parked,
        NeedsHuman,
        WaitingForChecks,
        Deferred,
        DailyCap,
        NoRecords,
        LifetimeCap,
        SpendCap,
        RoundCap,
        FailureStreak,
        CircuitOpen,
        HeadMoved,
        BranchInUse,
        Fork,
        Blocked,
        NoChanges,
        MoreFiles,
        BrokenReply,
        MissedEdit,
        Guardrail,
        RedChecks,
        WeakTest,
        Reverted,
        Violation,
        AuditRejected,
        AuditConflict,
        Withheld,
        Unresolved,
        RedMerge,
        PromptTooLarge,
        Provider,
        #[default]
        Failed,
    }
}

impl StopCode {
    /// A brake that follows from the counters, so that only a command lifts it.
    pub fn is_cap(self) -> bool {
        matches!(self, Self::LifetimeCap | Self::RoundCap | Self::FailureStreak | Self::CircuitOpen)
    }

    /// A person has told the loop to leave the item alone.
    pub fn is_pause(self) -> bool {
        matches!(self, Self::Stopped | Self::SkipLabel | Self::Closed)
    }
}

/// Asks for another pass. Later tools pass it on; `round-plan pass` starts the pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Again {
    pub reason: AgainReason,
    /// What the model is told about its last answer.
    #[serde(default)]
    pub feedback: String,
    /// Places to show, such as `path` or `path:line`, whether the model or a gate wants them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    /// What else the model asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requests: Requests,
    /// The ids of the prompts that get another turn. With none, all of the main task's do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prompts: Vec<String>,
}
section!("again", Again);

impl Again {
    pub fn new(reason: AgainReason, feedback: String) -> Self {
        let (files, requests, prompts) = Default::default();
        Self { reason, feedback, files, requests, prompts }
    }

    /// The model wants look-ups before it answers.
    pub fn looking_up(mut requests: Requests) -> Self {
        let feedback = format!("the model asked to {requests}");
        let files = std::mem::take(&mut requests.need_files);
        Self { files, requests, ..Self::new(AgainReason::MoreFiles, feedback) }
    }

    /// All that is looked up for the next turn.
    pub fn wanted(self) -> Requests {
        let mut wanted = Requests { need_files: self.files, ..Requests::default() };
        wanted.extend(self.requests);
        wanted
    }
}

keywords! {
    pub enum AgainReason {
        /// Any look-up or command.
        MoreFiles,
        BrokenReply,
        MissedEdit,
        Guardrail,
        RedChecks,
    }
}

impl AgainReason {
    /// The stop that follows when this reason's allowance is spent.
    pub fn stop_code(self) -> StopCode {
        match self {
            Self::MoreFiles => StopCode::MoreFiles,
            Self::BrokenReply => StopCode::BrokenReply,
            Self::MissedEdit => StopCode::MissedEdit,
            Self::Guardrail => StopCode::Guardrail,
            Self::RedChecks => StopCode::RedChecks,
        }
    }
}

section!("passes", Vec<Dossier>);

impl Dossier {
    /// The commit under work. A bare diff or reply has no `range`, and then it is `HEAD`.
    pub fn head(&self) -> Result<String, Malformed> {
        Ok(self.get::<crate::Range>()?.map_or("HEAD".into(), |range| range.head))
    }
}

/// Where the item stands after a stage. `adl run`, workflow dispatch and `adl status` follow it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Next {
    pub status: Standing,
    pub item: u64,
    /// The stage to run, when `status` is `run`.
    #[serde(default)]
    pub stage: Option<Stage>,
    /// Why nothing runs, otherwise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<StopCode>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
}
section!("next", Next);

impl Next {
    pub fn run(stage: Stage, item: u64) -> Self {
        Self { status: Standing::Run, item, stage: Some(stage), code: None, reason: String::new() }
    }
}

keywords! {
    pub enum Standing {
        Run,
        Approved,
        /// A person has to act.
        Person,
        /// Time or an outside check has to pass.
        Waiting,
    }
}
