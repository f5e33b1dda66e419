//! The ways in which a call can fail, and what each means for trying again.

use std::time::Duration;

use adl_dossier::{CallError, Timestamp};
use strum::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Cause {
    /// An address, a key or a certificate file that cannot be used at all.
    BadSetup,
    Unauthorized,
    BadRequest,
    OutOfCredit,
    TooLarge,
    RateLimited,
    Unavailable,
    TimedOut,
    /// The provider found that its own output breaks the schema.
    BadGeneration,
    Refused,
    Truncated,
    Empty,
    PromptCut,
    Unreadable,
    CommandFailed,
    SpendCap,
}

impl Cause {
    pub fn recorded(self) -> CallError {
        match self {
            Self::TimedOut => CallError::TimedOut,
            Self::Unauthorized => CallError::Unauthorized,
            other => CallError::Other(other.to_string()),
        }
    }

    /// Whether the model may have run, although no usage came back.
    pub fn may_be_billed(self) -> bool {
        matches!(self, Self::TimedOut | Self::BadGeneration | Self::CommandFailed)
    }

    /// Whether another prompt could fare better with the same provider.
    pub fn lies_with_the_prompt(self) -> bool {
        use Cause::*;
        matches!(self, TooLarge | BadGeneration | Refused | Truncated | Empty | PromptCut)
    }

    /// Whether a person has to change a setting before the provider can work.
    pub fn is_misconfiguration(self) -> bool {
        matches!(self, Self::BadSetup | Self::Unauthorized | Self::BadRequest | Self::OutOfCredit)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Failure {
    pub cause: Cause,
    pub message: String,
    pub retryable: bool,
    /// How long the server asks to be left alone.
    pub wait: Option<Duration>,
    /// When a spent quota comes back.
    pub until: Option<Timestamp>,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        let retryable =
            matches!(cause, Cause::RateLimited | Cause::Unavailable | Cause::BadGeneration);
        Self { cause, message: message.into(), retryable, wait: None, until: None }
    }
}
