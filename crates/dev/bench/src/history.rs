//! Real commits to measure on.

use std::path::PathBuf;

use adl_ecosystems::Class;
use adl_git::Repo;
use adl_syntax::Language;
use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

pub const LARGE_DIFF_BYTES: usize = 20_000_000;

#[derive(clap::Args)]
pub struct History {
    #[arg(required = true)]
    pub repositories: Vec<PathBuf>,
    /// How many of the newest commits to take from each repository
    #[arg(long, default_value_t = 200)]
    pub commits: usize,
}

/// The newest commits that have exactly one parent.
pub fn commits(repo: &Repo, most: usize) -> Result<Vec<String>> {
    let most = format!("--max-count={most}");
    let listing = repo.text(["rev-list", "--min-parents=1", "--max-parents=1", &most, "HEAD"])?;
    Ok(listing.lines().map(str::to_owned).collect())
}

/// The newest first-parent commits that touch source.
pub fn source_commits(repo: &Repo, count: usize) -> Result<Vec<String>> {
    let globs = adl_syntax::LANGUAGES
        .iter()
        .flat_map(|language| language.extensions)
        .map(|extension| format!("*.{extension}"));
    let args =
        ["rev-list", "--first-parent", "--min-parents=1", &format!("-{count}"), "HEAD", "--"]
            .map(String::from);
    Ok(repo.text(args.into_iter().chain(globs))?.lines().map(String::from).collect())
}

/// The language of a hand-written source file.
pub fn language_of(path: &str) -> Option<&'static str> {
    let is_written = adl_ecosystems::by_convention(path) != Class::Generated;
    Language::of(path).filter(|_| is_written).map(|language| language.name)
}

/// The newest run of commits whose diff is a little over `bytes`, as its base and its head.
pub fn change_of(repo: &Repo, bytes: usize) -> Result<[String; 2]> {
    let commits = commits(repo, 500)?;
    let mut head = commits.first().context("the repository has too few commits")?;
    for base in &commits {
        let size = repo.diff(base, head)?.len();
        if size > bytes * 5 / 4 || !repo.is_ancestor(base, head)? {
            head = base;
        } else if size >= bytes {
            return Ok([base.clone(), head.clone()]);
        }
    }
    bail!("no run of recent commits in {} makes a diff of {bytes} bytes", repo.dir().display())
}

/// The patches of one commit after another, up to the first section's end past `bytes`.
pub fn patches(repositories: &[PathBuf], bytes: usize) -> Result<Vec<u8>> {
    let mut patches = Vec::new();
    for path in repositories {
        if patches.len() < bytes {
            let log = ["log", "-p", "--format=", "--no-ext-diff", "--no-merges"];
            patches.extend(Repo::at(path).bytes(log)?);
        }
    }
    let end = patches.get(bytes..).and_then(|rest| rest.find("\ndiff --git "));
    patches.truncate(end.map_or(patches.len(), |end| bytes + end + 1));
    Ok(patches)
}
