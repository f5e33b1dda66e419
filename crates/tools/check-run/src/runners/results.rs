//! What is asked of the runners, and what they answer.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use adl_exec::subprocess::Captured;
use adl_text::escape;
use serde::{Deserialize, Serialize};

/// A failure's cause is at its start in some runners, and at its end in others.
const MESSAGE_CHARS_AT_EACH_END: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Passed,
    Failed,
    /// Also ignored, expected to fail, or still to do.
    Skipped,
    /// A file or a package that could not be collected, imported or compiled.
    Unloaded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestResult {
    /// Unique in the run, and the same in every run.
    pub name: String,
    /// As the source writes it, without suite or parameters. Empty for a whole file or package.
    pub case: String,
    /// The file through which it is collected, from the repository's root.
    pub file: Option<String>,
    pub outcome: Outcome,
    /// The failure's own words, or why it was skipped.
    pub message: String,
}

/// A whole file, or one case of it with all its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pick {
    pub file: String,
    pub case: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Wanted<'a> {
    /// Empty for everything. A runner may run more, but nothing that the command would not.
    pub only: &'a [Pick],
    /// Go on after a failed test, and exit 0 if reported failures are the only trouble.
    pub keep_going: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Report {
    /// In the order of their names.
    pub tests: Vec<TestResult>,
    /// Every runner that started reached its own end.
    pub is_finished: bool,
    /// Some runner applied `only`, so this was not a whole run.
    pub is_narrowed: bool,
    /// `keep_going` was asked for, and every runner that had a failure honoured it.
    pub kept_going: bool,
}

/// One start of one runner. The default is one that left nothing readable.
#[derive(Debug, Default)]
pub(super) struct Session {
    pub tests: Vec<TestResult>,
    pub is_finished: bool,
    pub is_narrowed: bool,
    pub kept_going: bool,
}

impl Outcome {
    pub fn is_red(self) -> bool {
        matches!(self, Self::Failed | Self::Unloaded)
    }

    /// Of several results for one test, the heaviest stands.
    pub(super) fn weight(self) -> u8 {
        match self {
            Self::Skipped => 0,
            Self::Passed => 1,
            Self::Failed => 2,
            Self::Unloaded => 3,
        }
    }
}

impl TestResult {
    /// Named `file::title`, or by whichever of the two it has.
    pub(super) fn new(file: Option<String>, title: &str, case: &str, outcome: Outcome) -> Self {
        let name = match &file {
            Some(file) if title.is_empty() => file.clone(),
            Some(file) => format!("{file}::{title}"),
            None => title.to_owned(),
        };
        Self { name, case: case.into(), file, outcome, message: String::new() }
    }

    pub(super) fn saying(self, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..self }
    }
}

/// In one session, two tests with one name are numbered. In two sessions they are one test.
pub(super) fn merge(sessions: Vec<Session>, root: &Path, wanted: Wanted) -> Option<Report> {
    if sessions.is_empty() {
        return None;
    }
    let is_green = |session: &Session| !session.tests.iter().any(|test| test.outcome.is_red());
    let is_finished = sessions.iter().all(|session| session.is_finished);
    let is_narrowed = sessions.iter().any(|session| session.is_narrowed);
    let kept_going =
        wanted.keep_going && sessions.iter().all(|session| session.kept_going || is_green(session));
    let root = format!("{}/", root.display());
    let mut tests = BTreeMap::<String, TestResult>::new();
    for session in sessions {
        let mut counts = HashMap::<String, usize>::new();
        for mut test in session.tests {
            test.name = tidy(test.name, &root);
            let count = counts.entry(test.name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                test.name += &format!(" #{count}");
            }
            test.message = clipped(tidy(test.message, &root).trim());
            if tests.get(&test.name).is_none_or(|old| old.outcome.weight() < test.outcome.weight())
            {
                tests.insert(test.name.clone(), test);
            }
        }
    }
    Some(Report { tests: tests.into_values().collect(), is_finished, is_narrowed, kept_going })
}

pub(super) fn without_colours(text: String) -> String {
    Captured { bytes: text.into_bytes(), cut: false }.without_colours()
}

fn tidy(text: String, root: &str) -> String {
    let text = without_colours(text).replace(&format!("file://{root}"), "").replace(root, "");
    adl_secrets::redact(&text).to_string()
}

fn clipped(message: &str) -> String {
    let most = MESSAGE_CHARS_AT_EACH_END;
    match message.chars().count() <= 2 * most {
        true => message.to_owned(),
        false => format!("{}\n{}", escape::clip(message, most), escape::tail(message, most)),
    }
}
