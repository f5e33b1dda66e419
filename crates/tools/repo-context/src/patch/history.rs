//! Recent commits: files that changed for a like reason, or that change often, change again.

use adl_git::Repo;
use anyhow::Result;
use bstr::ByteSlice;

const MOST_COMMITS: &str = "--max-count=400";
/// A wider commit is a sweep or the start of a shallow clone, and says nothing about any one file.
const WIDEST_COMMIT: usize = 20;

pub struct Commit {
    pub subject: Vec<u8>,
    pub paths: Vec<String>,
}

/// Newest first.
pub fn recent(repo: &Repo, head: &str) -> Result<Vec<Commit>> {
    let options = ["log", MOST_COMMITS, "--no-merges", "--no-renames", "--name-only", "-z"];
    let rest = ["--format=%x01%s", "--end-of-options", head, "--"];
    let log = repo.bytes(options.into_iter().chain(rest))?;
    let commit = |entry| {
        let mut records = adl_git::records(entry);
        let subject = records.next()?.to_vec();
        let paths = records.map(|path| path.trim_ascii_start().to_str_lossy().into_owned());
        Some(Commit { subject, paths: paths.collect() })
    };
    let commits = log.split(|&byte| byte == 1).filter_map(commit);
    Ok(commits.filter(|commit| commit.paths.len() <= WIDEST_COMMIT).collect())
}
