//! A patch as the rules see it.

use std::sync::OnceLock;

use crate::brief::Brief;
use crate::change::Change;
use crate::loss::{self, Amount};
use crate::renames;
use crate::snapshot::Snapshot;

pub(crate) struct Patch<'a> {
    pub changes: &'a [Change<'a>],
    pub brief: &'a Brief,
    /// The repository with the patch applied; `None` with `--diff-only`.
    pub snapshot: Option<Snapshot<'a>>,
    losses: OnceLock<Vec<Amount>>,
    followers: OnceLock<Vec<bool>>,
}

impl<'a> Patch<'a> {
    pub fn new(
        changes: &'a [Change<'a>],
        brief: &'a Brief,
        snapshot: Option<Snapshot<'a>>,
    ) -> Self {
        Self { changes, brief, snapshot, losses: OnceLock::new(), followers: OnceLock::new() }
    }

    /// Each change to a file that the model did not see, with whether the prompt said that it was left out.
    pub fn unseen(&self) -> impl Iterator<Item = (&Change<'a>, bool)> {
        self.changes.iter().filter(|change| change.diff.old_path.is_some()).filter_map(|change| {
            let (coverage, path) = (self.brief.coverage.as_ref()?, change.old_path());
            let is_in = |paths: &[String]| paths.iter().any(|known| known == path);
            // Edits to an excerpt were held to its lines when they were applied.
            let is_allowed = !change.is_deleted()
                && coverage.excerpts.iter().any(|excerpts| excerpts.path == path);
            (!is_allowed && !is_in(&coverage.shown)).then(|| (change, is_in(&coverage.omitted)))
        })
    }

    /// Each change with what it removes for good.
    pub fn losses(&self) -> impl Iterator<Item = (&Change<'a>, &Amount)> {
        self.changes.iter().zip(self.losses.get_or_init(|| loss::measure(self)))
    }

    /// For each change, whether it is a test file that only follows a permitted rename.
    pub fn only_follow_renames(&self) -> &[bool] {
        self.followers.get_or_init(|| renames::followers(self.changes, &self.brief.permissions))
    }
}
