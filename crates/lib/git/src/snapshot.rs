//! Turns uncommitted work into a tree through a copy of the index.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};

use crate::{Repo, line, run};

impl Repo {
    /// The work tree as it stands, untracked files included and ignored ones not.
    pub fn work_tree_snapshot(&self) -> Result<String> {
        self.snapshot(true)
    }

    /// What `git commit` would record.
    pub fn staged_snapshot(&self) -> Result<String> {
        self.snapshot(false)
    }

    fn snapshot(&self, add_work_tree: bool) -> Result<String> {
        let real = self.text(["rev-parse", "--path-format=absolute", "--git-path", "index"])?;
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let index = folder.path().join("index");
        if Path::new(&real).exists() {
            // The copy keeps the index's time, by which git notices edits made in the same instant.
            let modified = fs::metadata(&real)?.modified()?;
            fs::copy(&real, &index).with_context(|| format!("cannot copy {real}"))?;
            File::options().write(true).open(&index)?.set_modified(modified)?;
        }
        let git = |args: &[&str]| run(self.command(args).env("GIT_INDEX_FILE", &index), &[]);
        if add_work_tree {
            git(&["-c", "core.safecrlf=false", "-c", "core.splitIndex=false", "add", "--all"])?;
        }
        git(&["write-tree"]).map(|tree| line(&tree))
    }
}
