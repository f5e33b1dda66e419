//! Control flow as data: `stop`, `again`, `passes` and `next`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Dossier, Malformed, Section, Stage, Timestamp, is_default, section};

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
    /// Files that the next prompt should show first, as `path` or `path:line`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<String>,
}
section!("again", Again);

keywords! {
    pub enum AgainReason {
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

/// The keys that describe one pass; a new pass moves them to `passes`.
const PASS_KEYS: [&str; 10] = [
    "prompts",
    "coverage",
    "replies",
    "tasks",
    "verdict",
    "proposal",
    "patch",
    "guardrails",
    "evidence",
    "again",
];
section!("passes", Vec<Dossier>);

impl Dossier {
    /// The commit under work. A bare diff or reply has no `range`, and then it is `HEAD`.
    pub fn head(&self) -> Result<String, Malformed> {
        Ok(self.get::<crate::Range>()?.map_or("HEAD".into(), |range| range.head))
    }

    /// Moves the current pass to `passes`, but for the keys that are `kept`.
    pub fn set_pass_aside(&mut self, kept: &[&str]) -> Result<(), Malformed> {
        let mut pass = Self::default();
        for key in PASS_KEYS.into_iter().filter(|key| !kept.contains(key)) {
            if let Some(json) = self.take_raw(key) {
                pass.set_raw(key, json);
            }
        }
        self.append(<Vec<Self>>::KEY, &pass)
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
