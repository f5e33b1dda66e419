//! Makes trees through an index of its own, so that the user's stays as it is.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};

use crate::{Repo, line, run};

/// A path with its mode and object, or with none to remove it.
pub type Replacement = (String, Option<(u32, String)>);

impl Repo {
    /// Writes a blob as it is, and gives its id.
    pub fn store(&self, content: &[u8]) -> Result<String> {
        run(&mut self.command(["hash-object", "-w", "--stdin"]), content).map(|id| line(&id))
    }

    /// The tree of this full object id, with some files replaced.
    pub fn tree_with(&self, tree: &str, files: &[Replacement]) -> Result<String> {
        let entry = |(path, file): &Replacement| match file {
            Some((mode, id)) => format!("{mode:o} {id}\t{path}\0"),
            None => format!("0 {}\t{path}\0", "0".repeat(tree.len())),
        };
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let git = |args: &[&str], input: &str| {
            let mut command = self.command(["-c", "core.splitIndex=false"].iter().chain(args));
            run(command.env("GIT_INDEX_FILE", folder.path().join("index")), input.as_bytes())
        };
        git(&["read-tree", "--end-of-options", tree], "")?;
        git(&["update-index", "-z", "--index-info"], &files.iter().map(entry).collect::<String>())?;
        git(&["write-tree"], "").map(|id| line(&id))
    }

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
