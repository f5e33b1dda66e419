//! What `repo-context` and `run-stats` find worth showing to a model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Timestamp, is_default, section};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Context {
    /// Files to show, best first. `prompt-fit` reads them from `range.head`.
    pub files: Vec<ContextFile>,
    /// More paths, best first, to list by name so that the model can ask for them.
    pub paths: Vec<String>,
    /// Ready-made blocks of text, most needed first; the last is dropped first.
    pub notes: Vec<Note>,
    /// What the repository tells its contributors, most needed first.
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: Vec<Note>,
    /// Paths that the issue names and that no patch may touch, when it names no other.
    #[serde(skip_serializing_if = "is_default")]
    pub unwritable: Vec<String>,
    /// Searches that failed. The stage goes on without them.
    #[serde(skip_serializing_if = "is_default")]
    pub problems: Vec<String>,
}
section!("context", Context);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ContextFile {
    pub path: String,
    /// The parts to show when the whole file does not fit, best first.
    pub excerpts: Vec<Excerpt>,
    /// The file is only a guess, so the rest of it is not worth paying for even when it fits.
    #[serde(skip_serializing_if = "is_default")]
    pub excerpts_only: bool,
    /// What it defines, in order, to be named where it is not shown.
    #[serde(skip_serializing_if = "is_default")]
    pub outline: Vec<Defined>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    #[serde(flatten)]
    pub lines: Span,
    /// Its place among the excerpts of all files; the lowest gets room first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rank: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Defined {
    /// `Owner.name`, or the name alone.
    pub name: String,
    #[serde(flatten)]
    pub lines: Span,
}

/// Lines `start..=end`, counted from 1.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn of_line(line: u32) -> Self {
        Self { start: line, end: line }
    }

    /// In order, with those that touch made one.
    pub fn joined(spans: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut all = Vec::from_iter(spans);
        all.sort_unstable();
        all.dedup_by(|next, last| {
            let touches = next.start <= last.end.saturating_add(1);
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        all
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Note {
    pub title: String,
    /// One fact a line, best first, so that it can be cut at any line.
    pub text: String,
    /// Outranks the diff and the files. Other notes get only what those leave.
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
}

/// A constraint for the patch prompts, drawn from mistakes that keep recurring.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lesson {
    pub signal: String,
    pub text: String,
}
section!("lessons", Vec<Lesson>);

/// Tokens that the whole repository has spent today.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Daily {
    pub tokens: u64,
    #[schemars(with = "crate::Time")]
    pub resets_at: Timestamp,
    /// Why the records could not be read, so that `tokens` is not known.
    #[serde(skip_serializing_if = "is_default")]
    pub problem: Option<String>,
}
section!("daily", Daily);
