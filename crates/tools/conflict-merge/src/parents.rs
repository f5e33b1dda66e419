//! The two commits that are merged.

use adl_dossier::Range;
use adl_runner::{Run, unreadable};
use anyhow::Result;

/// The pull request's head, the base branch's tip, and where they parted.
pub(crate) struct Parents {
    pub ours: String,
    pub theirs: String,
    pub fork: String,
}

impl Parents {
    pub fn of(run: &Run) -> Result<Option<Self>> {
        let range: Range = run.dossier.require("forge-call read")?;
        let commit = |key: &str, name: &str| {
            let missing = || unreadable(format!("range.{key}: `{name}` is not a commit here"));
            run.repo.commit(name)?.ok_or_else(missing)
        };
        let (ours, theirs) = (commit("head", &range.head)?, commit("base_tip", &range.base_tip)?);
        Ok(run.repo.merge_base(&ours, &theirs)?.map(|fork| Self { ours, theirs, fork }))
    }
}
