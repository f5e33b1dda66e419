//! What `round-plan` decides before a stage does any work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Command, Finding, Kept, Task, Timestamp, is_default, section};

keywords! {
    /// A step of the loop.
    #[derive(Default)]
    #[strum(ascii_case_insensitive)]
    pub enum Stage {
        #[strum(to_string = "validation", serialize = "validate")]
        Validation,
        #[strum(to_string = "generation", serialize = "generate")]
        Generation,
        #[default]
        Review,
        #[serde(alias = "fix")]
        #[strum(to_string = "autofix", serialize = "fix")]
        Autofix,
        Conflicts,
    }
}

impl Stage {
    /// The model call that the stage is there for.
    pub fn task(self) -> Task {
        match self {
            Self::Validation => Task::Validation,
            Self::Generation => Task::Generation,
            Self::Review => Task::Review,
            Self::Autofix => Task::Autofix,
            Self::Conflicts => Task::Conflicts,
        }
    }

    /// Whether a model or an agent writes code in it.
    pub fn writes_patch(self) -> bool {
        self.task().writes_patch()
    }

    /// The name of the `adl` command and the script that run this stage.
    pub fn command(self) -> &'static str {
        match self {
            Self::Validation => "validate",
            Self::Generation => "generate",
            Self::Review => "review",
            Self::Autofix => "fix",
            Self::Conflicts => "conflicts",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Plan {
    pub stage: Stage,
    /// The id that keys every counter this run moves.
    pub run: String,
    #[schemars(with = "crate::Time")]
    pub started_at: Timestamp,
    /// This run's place among all the item's runs, from 1. It is 0 when there is no work to start.
    pub seq: u32,
    /// This fix round's number in its window, or the attempt's number for conflicts.
    pub round: u32,
    /// Tokens that the item's and the day's caps still allow. This run's ledger spends them.
    #[serde(skip_serializing_if = "is_default")]
    pub tokens_left: Option<u64>,
    /// Someone else's code may not run on this machine.
    #[serde(skip_serializing_if = "is_default")]
    pub checks_forbidden: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub critical_only: bool,
    /// The round opens with a growth audit.
    #[serde(skip_serializing_if = "is_default")]
    pub audit: bool,
    /// An outside agent makes the candidate.
    #[serde(skip_serializing_if = "is_default")]
    pub agent: bool,
    /// A person asked for this run, so the attempt cap and the breaker stand aside.
    #[serde(skip_serializing_if = "is_default")]
    pub manual: bool,
    /// For a later review: the head that was last reviewed in full. Files that have not changed
    /// since are not sent again, and `findings` holds what is still open.
    #[serde(skip_serializing_if = "is_default")]
    pub reviewed_head: Option<String>,
    /// The merge with the base branch is only checked, and never pushed.
    #[serde(skip_serializing_if = "is_default")]
    pub trial: bool,
    /// An earlier run pushed the branch, so this one only opens its pull request.
    #[serde(skip_serializing_if = "is_default")]
    pub only_open: bool,
    /// The refused patch that `/adl allow` has accepted.
    #[serde(skip_serializing_if = "is_default")]
    pub kept: Option<Kept>,
    /// This pass's candidate is that patch, so no model or agent is asked for one.
    #[serde(skip_serializing_if = "is_default")]
    pub resumed: bool,
    /// Commands that this run answers before any work.
    #[serde(skip_serializing_if = "is_default")]
    pub commands: Vec<Command>,
    /// Feedback that the brakes keep from the fixer, bound for the follow-up issue.
    #[serde(skip_serializing_if = "is_default")]
    pub deferred: Vec<Finding>,
    /// What trusted people have said under an issue, which counts as part of it.
    #[serde(skip_serializing_if = "is_default")]
    pub comments: Vec<String>,
}
section!("plan", Plan);

impl Plan {
    /// False for a run that only answers commands, or finds nothing to do.
    pub fn has_work(&self) -> bool {
        self.seq > 0
    }
}
