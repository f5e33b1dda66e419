//! What a rule is, and how it reports.

use adl_syntax::Outline;

use crate::change::ChangedFile;
use crate::patch::ParsedPatch;
use crate::permissions::Liftable;

pub(crate) struct Rule {
    pub id: &'static str,
    pub remedy: &'static str,
    pub check: fn(&ParsedPatch, &mut RuleReport),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weight {
    /// No config lowers it.
    Floor,
    /// Blocks a review too.
    Blocking,
    Normal,
    /// Never more than a warning.
    Advice,
}

pub(crate) struct Violation {
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
    /// What it is about, the same from whichever commit the change is measured.
    pub subject: String,
    pub weight: Weight,
    /// `None` for what no permission lifts.
    pub liftable: Option<Liftable>,
}

/// What one rule has to say.
#[derive(Default)]
pub(crate) struct RuleReport {
    pub violations: Vec<Violation>,
    /// Each path that the rule could not judge, with why.
    pub skipped: Vec<(String, String)>,
}

impl RuleReport {
    pub fn flag(
        &mut self,
        path: &str,
        line: Option<usize>,
        message: impl Into<String>,
    ) -> &mut Violation {
        let violation = Violation {
            path: path.to_owned(),
            line,
            message: message.into(),
            subject: String::new(),
            weight: Weight::Normal,
            liftable: None,
        };
        self.violations.push_mut(violation)
    }

    /// A person may say that a new file among the samples is meant to be wrong.
    pub fn offer_as_samples(&mut self, changes: &[ChangedFile]) {
        for violation in &mut self.violations {
            if changes.iter().any(|it| it.path == violation.path && it.lies_among_samples()) {
                let does = "adds a test input that is not valid code".to_owned();
                violation.liftable = Some(Liftable::of_path(&violation.path, does));
            }
        }
    }

    pub fn skip(&mut self, path: &str, why: impl Into<String>) {
        self.skipped.push((path.to_owned(), why.into()));
    }

    /// A source file's outlines. When it has none though it should, that is reported.
    pub fn outlines<'c>(&mut self, change: &'c ChangedFile) -> Option<(&'c Outline, &'c Outline)> {
        if let Some(Err(why)) = &change.outlines {
            self.skip(change.path, why);
        }
        change.parsed()
    }
}
