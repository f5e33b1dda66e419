//! Real commits to measure on.

use adl_git::Repo;
use anyhow::Result;

/// The newest commits that have exactly one parent.
pub fn commits(repo: &Repo, most: usize) -> Result<Vec<String>> {
    let most = format!("--max-count={most}");
    let listing = repo.text(["rev-list", "--min-parents=1", "--max-parents=1", &most, "HEAD"])?;
    Ok(listing.lines().map(str::to_owned).collect())
}
