//! Checks that a finished candidate, whoever made it, went through the filters that git names.

use crate::Repo;
use adl_dossier::Patch;
use anyhow::Result;

/// The first file that was stored without its filter, and why. `git add` passes over a filter that
/// is not set up, without a word. A hidden file is left to the guardrails, which refuse it anyway.
pub fn unfiltered(repo: &Repo, patch: &Patch) -> Result<Option<String>> {
    let files = adl_diff::parse(&patch.diff.0)?;
    let written = || {
        files
            .iter()
            .filter(|file| file.hidden.is_none())
            .filter_map(|file| file.new_path.as_deref())
    };
    let attributes = repo.attributes(&[&patch.base], written())?;
    for path in written() {
        if let Some(why) = repo.missing_filter(attributes.of(path))? {
            return Ok(Some(format!("{path}: {why}")));
        }
    }
    Ok(None)
}
