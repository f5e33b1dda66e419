//! A patch as the rules see it.

use crate::change::ChangedFile;
use crate::inputs::Inputs;
use crate::loss::{self, Amount};
use crate::renames;
use crate::snapshot::Snapshot;

pub(crate) struct ParsedPatch<'a> {
    pub changes: &'a [ChangedFile<'a>],
    pub inputs: &'a Inputs,
    /// The repository with the patch applied; `None` with `--diff-only`.
    pub snapshot: Option<Snapshot<'a>>,
    /// Each change with what it removes for good.
    pub losses: Vec<(&'a ChangedFile<'a>, Amount)>,
    /// For each change, whether it is a test file that only follows a permitted rename.
    pub follows_rename: Vec<bool>,
}

impl<'a> ParsedPatch<'a> {
    pub fn new(
        changes: &'a [ChangedFile<'a>],
        inputs: &'a Inputs,
        snapshot: Option<Snapshot<'a>>,
    ) -> Self {
        let followers = renames::followers(changes, &inputs.permissions);
        let losses = loss::measure(changes, &followers, &inputs.permissions);
        Self { changes, inputs, snapshot, losses, follows_rename: followers }
    }
}
