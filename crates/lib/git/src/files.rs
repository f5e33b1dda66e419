//! Finds a repository's own files, to read objects and refs without waiting for a git process.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;
use gix_discover::upwards::Options;
use gix_hash::Kind;
use gix_ref::{FullName, Target};

/// These move the repository or parts of it, and are left to git.
const OVERRIDES: [&str; 5] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_WORK_TREE",
];
/// As in git, which gives up on a circle of symbolic refs.
const MOST_LINKS: usize = 5;

pub(crate) struct Files {
    git_dir: PathBuf,
    pub common_dir: PathBuf,
    /// `None` when the config moves the work tree or denies that there is one.
    pub work_dir: Option<PathBuf>,
    pub hash: Kind,
}

/// Whether git would surely find no repository from here.
pub(crate) fn is_outside(dir: &Path) -> bool {
    let could_be_one =
        |dir: &Path| [".git", "HEAD"].iter().any(|name| dir.join(name).symlink_metadata().is_ok());
    !is_overridden() && dir.canonicalize().is_ok_and(|dir| !dir.ancestors().any(could_be_one))
}

fn is_overridden() -> bool {
    OVERRIDES.iter().any(|name| std::env::var_os(name).is_some())
}

impl Files {
    /// `None` where only git can tell, which includes another user's repository and none at all.
    pub fn around(dir: &Path) -> Option<Self> {
        if is_overridden() {
            return None;
        }
        let options = Options { match_ceiling_dir_or_error: false, ..Options::default() };
        let found =
            gix_discover::upwards_opts(&dir.canonicalize().ok()?, options.apply_environment());
        let found = found.ok().filter(|found| found.trust == gix_sec::Trust::Full)?;
        let (git_dir, work_dir) = found.into_repository_and_work_tree_directories();
        let common_dir = match gix_discover::path::from_plain_file(&git_dir.join("commondir")) {
            Some(relative) => git_dir.join(relative.ok()?),
            None => git_dir.clone(),
        };
        let config = std::fs::read(common_dir.join("config")).ok()?.to_ascii_lowercase();
        let sets = |key: &str, value: &str| {
            let mut lines = config.lines().map(<[u8]>::trim_ascii);
            lines.any(|line| line.starts_with_str(key) && line.contains_str(value))
        };
        let hash = if sets("objectformat", "sha256") { Kind::Sha256 } else { Kind::Sha1 };
        let work_dir = work_dir.filter(|_| !sets("worktree", "") && sets("bare", "false"));
        Some(Self { git_dir, common_dir, work_dir, hash })
    }

    /// `None` when they are kept in a reftable.
    pub fn refs(&self) -> Option<Refs> {
        let (own, common) = (self.git_dir.clone(), self.common_dir.clone());
        let store = match own == common {
            _ if common.join("reftable").exists() => return None,
            true => gix_ref::file::Store::at(own, self.hash),
            false => gix_ref::file::Store::for_linked_worktree(own, common, self.hash),
        };
        Some(Refs(store))
    }
}

#[derive(Clone)]
pub(crate) struct Ref {
    pub name: String,
    pub commit: String,
    /// The ref that a symbolic one leads to, else empty.
    pub target: String,
}

pub(crate) struct Refs(gix_ref::file::Store);

impl Refs {
    /// What a short or full name such as `main` or `HEAD` leads to, going by git's order.
    pub fn resolve(&self, name: &str) -> Option<String> {
        let full = self.0.try_find(name).ok()??.name;
        Some(self.find(full.as_bstr().to_str().ok()?).ok()??.commit)
    }

    /// By its full name, and never under another that git would try for a short one.
    pub fn find(&self, name: &str) -> Result<Option<Ref>> {
        let Ok(mut wanted) = FullName::try_from(name) else { return Ok(None) };
        let mut target = String::new();
        for _ in 0..MOST_LINKS {
            let found = self.0.try_find(wanted.as_ref())?.filter(|found| found.name == wanted);
            match found.map(|found| found.target) {
                Some(Target::Symbolic(next)) => {
                    (target, wanted) = (next.as_bstr().to_string(), next)
                }
                Some(Target::Object(id)) => {
                    return Ok(Some(Ref { name: name.to_owned(), commit: id.to_string(), target }));
                }
                None => break,
            }
        }
        Ok(None)
    }
}
