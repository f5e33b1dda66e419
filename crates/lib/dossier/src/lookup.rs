//! What a model asks for in place of an answer, and what the tools find for it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{is_default, section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Requests {
    /// `path`, `path:line`, `path:first-last`, `path:Name` or `folder/`.
    #[serde(skip_serializing_if = "is_default")]
    pub need_files: Vec<String>,
    /// Regular expressions.
    #[serde(skip_serializing_if = "is_default")]
    pub search: Vec<String>,
    /// Names, for their definitions and uses.
    #[serde(skip_serializing_if = "is_default")]
    pub references: Vec<String>,
    /// Command lines for bash.
    #[serde(skip_serializing_if = "is_default")]
    pub run: Vec<String>,
}

impl Requests {
    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    pub fn extend(&mut self, other: Self) {
        self.need_files.extend(other.need_files);
        self.search.extend(other.search);
        self.references.extend(other.references);
        self.run.extend(other.run);
    }
}

/// Completes "the model asked to".
impl fmt::Display for Requests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            ("see", &self.need_files),
            ("search for", &self.search),
            ("find the uses of", &self.references),
            ("run", &self.run),
        ];
        let asked = kinds.into_iter().filter(|(_, list)| !list.is_empty());
        let asked: Vec<_> =
            asked.map(|(verb, list)| format!("{verb} {}", list.join(", "))).collect();
        f.write_str(&asked.join("; "))
    }
}

/// The answers to the last turn's requests. It is there, if empty, wherever a model may ask.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lookups {
    #[serde(skip_serializing_if = "is_default")]
    pub found: Vec<Found>,
    /// A model's commands can run here, so the prompt offers that.
    #[serde(skip_serializing_if = "is_default")]
    pub may_run: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub ran: Vec<Tried>,
}
section!("lookups", Lookups);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Found {
    /// The request, such as `search total`.
    pub asked: String,
    pub passages: Vec<Passage>,
}

/// Lines of one file, under a heading. With no lines it is a remark, or an entry of a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Passage {
    #[serde(skip_serializing_if = "is_default")]
    pub heading: String,
    #[serde(skip_serializing_if = "is_default")]
    pub path: String,
    /// The number of the first line.
    #[serde(skip_serializing_if = "is_default")]
    pub start: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    /// The text is all of the file, with nothing masked or cut.
    #[serde(skip_serializing_if = "is_default")]
    pub whole: bool,
}

impl Passage {
    pub fn remark(text: impl Into<String>) -> Self {
        Self { heading: text.into(), ..Self::default() }
    }

    /// Each line as it is shown, with its number if it is one of the file's.
    pub fn lines(&self) -> impl Iterator<Item = (Option<u32>, String)> {
        let heading = (!self.heading.is_empty()).then(|| (None, format!("{}\n", self.heading)));
        let numbered = (self.start..=u32::MAX).zip(self.text.lines());
        heading.into_iter().chain(numbered.map(|(n, line)| (Some(n), format!("{n}|{line}\n"))))
    }
}

/// One of the model's commands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tried {
    pub command: String,
    /// How it ended, or why it did not run.
    pub ending: String,
    #[serde(skip_serializing_if = "is_default")]
    pub output: String,
}
