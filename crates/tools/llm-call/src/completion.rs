//! A provider's answer in one shape, filled in as it arrives.

use crate::failure::{Cause, Failure};

#[derive(Debug, Default)]
pub(crate) struct Completion {
    pub text: String,
    /// The model that answered, when the provider says.
    pub model: Option<String>,
    /// What went wrong with an answer that came whole: it was cut off, refused or off its schema.
    pub flaw: Option<Failure>,
    /// Present once the provider has begun to answer, and so to bill.
    pub tokens: Option<Tokens>,
}

/// Zero means that the provider did not say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tokens {
    /// Both kinds of cached tokens included.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

impl Tokens {
    /// The input that was neither read from the cache nor written to it.
    pub fn fresh(self) -> u64 {
        self.input.saturating_sub(self.cache_read.saturating_add(self.cache_write))
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            output: self.output.saturating_add(other.output),
        }
    }
}

impl Completion {
    pub fn note_cut_off(&mut self) {
        let message = if self.text.trim().is_empty() {
            "the reply is empty and cut off: reasoning used the whole output allowance"
        } else {
            "the reply is truncated: it was cut off at the output limit"
        };
        self.flaw = Some(Failure::new(Cause::Truncated, message));
    }

    pub fn note_refusal(&mut self, why: &str) {
        self.flaw =
            Some(Failure::new(Cause::Refused, format!("the model refused to answer ({why})")));
    }
}
