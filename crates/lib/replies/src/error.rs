//! What can be wrong with a reply as a whole.

use std::fmt;

/// The longest reply that is read. Nesting is limited to 128 levels.
pub const MAX_REPLY_BYTES: usize = 8 << 20;

/// Why a reply holds no usable object. The text is written to be sent back to the model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReplyError {
    TooLarge,
    UnclosedReasoning,
    NoObject,
    Truncated,
    /// Not JSON; holds the parser's complaint.
    Malformed(String),
    /// JSON, but not what the contract asks for; holds the field and the complaint.
    WrongShape(String),
    Ambiguous,
}

impl ReplyError {
    /// A stable name for the kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::TooLarge => "reply_too_large",
            Self::UnclosedReasoning | Self::Truncated => "reply_truncated",
            Self::NoObject | Self::Malformed(_) | Self::WrongShape(_) => "reply_malformed",
            Self::Ambiguous => "reply_ambiguous",
        }
    }
}

impl fmt::Display for ReplyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "the reply is over {} MiB", MAX_REPLY_BYTES >> 20),
            Self::UnclosedReasoning => f.write_str("the reply is cut off inside its reasoning"),
            Self::NoObject => f.write_str("the reply holds no JSON object"),
            Self::Truncated => f.write_str("the reply is cut off: its JSON object is never closed"),
            Self::Malformed(why) => write!(f, "the reply's object is not valid JSON: {why}"),
            Self::WrongShape(why) => write!(f, "the reply's object has the wrong shape: {why}"),
            Self::Ambiguous => f.write_str("the reply holds two different answers"),
        }
    }
}

impl std::error::Error for ReplyError {}
