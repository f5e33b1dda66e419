//! What the single tests of a check did, before a change and after it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TestResults {
    pub passed: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: usize,
    /// Those that the change has to answer for.
    #[serde(skip_serializing_if = "is_default")]
    pub failed: TestNames,
    /// What the first of them said, in the same order.
    #[serde(skip_serializing_if = "is_default")]
    pub messages: Vec<String>,
    /// They fail at the merge base too, and are no part of this change.
    #[serde(skip_serializing_if = "is_default")]
    pub set_aside: TestNames,
    /// They failed, then passed.
    #[serde(skip_serializing_if = "is_default")]
    pub flaky: TestNames,
    /// They fail before the change and pass after it.
    #[serde(skip_serializing_if = "is_default")]
    pub proving: TestNames,
    /// They pass after the change, and before it do not compile or import.
    #[serde(skip_serializing_if = "is_default")]
    pub weakly_proving: TestNames,
    /// The tests nearest the change failed, so the others were not run.
    #[serde(skip_serializing_if = "is_default")]
    pub ended_early: bool,
}

impl TestResults {
    pub(crate) fn failures(&self) -> String {
        let told = self.failed.names.iter().zip(&self.messages);
        let mut parts: Vec<_> = told.map(|(name, said)| format!("FAILED {name}\n{said}")).collect();
        let untold = self.failed.count.saturating_sub(parts.len());
        parts.extend((untold > 0).then(|| format!("and {untold} more")));
        parts.join("\n\n")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TestNames {
    pub count: usize,
    /// The first fifty.
    pub names: Vec<String>,
}

impl FromIterator<String> for TestNames {
    fn from_iter<I: IntoIterator<Item = String>>(names: I) -> Self {
        let mut names = Vec::from_iter(names);
        let count = names.len();
        names.truncate(50);
        Self { count, names }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct ChangedTest {
    /// As it was before the change. Empty if the runner names no file.
    #[serde(default)]
    pub path: String,
    /// Absent if the file as a whole is meant.
    #[serde(default, skip_serializing_if = "is_default")]
    pub case: Option<String>,
    pub how: TestChange,
    /// The class or group around the case.
    #[serde(default, skip_serializing_if = "is_default")]
    pub suite: Option<String>,
    /// What it expected, in the old file's own words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected: String,
}

keywords! {
    pub enum TestChange {
        Deleted,
        Gone,
        Skipped,
        /// Its old form fails on the new code.
        Fails,
        /// It was edited, and its old form does not compile or import on the new code.
        Unloaded,
        /// It failed before, and now fails with another message.
        StillFails,
    }
}

impl ChangedTest {
    /// Completes "The change…". A removal is worded as the guardrails word it, so that one
    /// permission covers both.
    pub fn describe(&self) -> String {
        let Self { path, expected, .. } = self;
        let tests = self.case.as_ref().map_or("tests".into(), |case| format!("the test `{case}`"));
        let place =
            |word| if path.is_empty() { String::new() } else { format!(" {word} `{path}`") };
        let why = match self.how {
            TestChange::Deleted => return format!("deletes the whole file `{path}`"),
            TestChange::Gone => return format!("removes {tests}{}", place("from")),
            TestChange::Skipped => return format!("skips {tests}{}", place("in")),
            TestChange::StillFails => {
                return format!("leaves {tests}{} failing, and in another way", place("in"));
            }
            TestChange::Fails => "fails",
            TestChange::Unloaded => "no longer compiles or imports",
        };
        let old = if expected.is_empty() { String::new() } else { format!(": `{expected}`") };
        match self.case {
            Some(_) => {
                format!("changes what {tests}{} expects, since this {why}{old}", place("in"))
            }
            None => format!("changes `{path}`, with whose old form a check {why}{old}"),
        }
    }
}
