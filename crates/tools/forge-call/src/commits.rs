//! What git says of a pull request's commits, on either forge.

use adl_git::Repo;
use anyhow::Result;

/// The tree that merging the two commits gives, or `None` if they conflict.
pub fn merged_tree(repo: &Repo, base_tip: &str, head: &str) -> Result<Option<String>> {
    repo.ask(["merge-tree", "--write-tree", "--no-messages", base_tip, head])
}
