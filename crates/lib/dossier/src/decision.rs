//! What each of `verdict-gate`'s contracts can decide.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// Stored as the one word, which no two contracts share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Decision {
    /// The reply broke its contract, whichever that is.
    Rejected,
    #[serde(untagged)]
    #[strum(transparent)]
    Validation(ValidationDecision),
    #[serde(untagged)]
    #[strum(transparent)]
    Generation(GenerationDecision),
    #[serde(untagged)]
    #[strum(transparent)]
    Review(ReviewDecision),
    #[serde(untagged)]
    #[strum(transparent)]
    Audit(AuditDecision),
    #[serde(untagged)]
    #[strum(transparent)]
    Outcome(OutcomeDecision),
}

impl Decision {
    pub fn passes(self) -> bool {
        match self {
            Self::Rejected => false,
            Self::Validation(decision) => decision == ValidationDecision::Valid,
            Self::Generation(decision) => decision == GenerationDecision::Proposed,
            Self::Review(decision) => decision == ReviewDecision::Approve,
            Self::Audit(decision) => decision != AuditDecision::Conflict,
            Self::Outcome(decision) => decision == OutcomeDecision::Pass,
        }
    }

    pub fn of_review(self) -> Option<ReviewDecision> {
        match self {
            Self::Review(decision) => Some(decision),
            _ => None,
        }
    }
}

keywords! {
    pub enum ValidationDecision {
        Valid,
        Invalid,
    }

    pub enum GenerationDecision {
        Proposed,
        Blocked,
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display, EnumString,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum ReviewDecision {
    Approve,
    RequestChanges,
    Withheld,
}

keywords! {
    pub enum AuditDecision {
        Sound,
        Drift,
        Conflict,
    }

    pub enum OutcomeDecision {
        Pass,
        /// A first patch whose checks stay red: it may open as a draft that says so.
        Draft,
        Refused,
    }
}
