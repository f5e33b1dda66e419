//! Runs git so that the user's settings cannot change what it prints or run a hook, and so that
//! the work tree, the index and the branches stay as they are.

mod attributes;
mod branches;
pub mod candidate;
mod diff_end;
mod filters;
mod hiding;
mod objects;
mod process;
mod snapshot;
mod tree;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

pub use attributes::{Attributes, AttributesByPath, SHOW};
pub use branches::Branch;
pub use objects::{Object, Objects};
use process::stdout;
pub use process::{output, run};
pub use snapshot::Replacement;
pub use tree::{Tree, TreeEntry};

/// The name on the loop's commits, so that they need no git identity and are not taken for a person's.
pub const AUTHOR: (&str, &str) = ("adl", "adl@users.noreply.github.com");

#[derive(Clone, Debug)]
pub struct Repo {
    dir: PathBuf,
    is_apart: bool,
}

impl Repo {
    /// The repository around the working directory. Nothing is checked until git first runs.
    pub fn here() -> Self {
        Self::at(".")
    }

    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), is_apart: false }
    }

    /// A repository of our own, even while git's variables point at the user's, as in a hook.
    pub fn apart(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), is_apart: true }
    }

    /// Makes any git that `command` runs in this folder mean this repository.
    pub fn confine(&self, command: &mut Command) {
        let places = ["COMMON_DIR", "DIR", "INDEX_FILE", "OBJECT_DIRECTORY", "WORK_TREE"];
        for place in places.iter().filter(|_| self.is_apart) {
            command.env_remove(format!("GIT_{place}"));
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn command<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Command {
        let mut command = Command::new("git");
        self.confine(command.arg("-C").arg(&self.dir));
        for setting in [
            "core.hooksPath=/dev/null",
            "core.fsmonitor=false",
            "core.quotePath=true",
            "color.ui=false",
            "commit.gpgSign=false",
            "diff.suppressBlankEmpty=false",
            "gc.auto=0",
            "i18n.commitEncoding=UTF-8",
            "i18n.logOutputEncoding=UTF-8",
            "log.showSignature=false",
        ] {
            command.args(["-c", setting]);
        }
        command.args(args).stdin(Stdio::null()).env_remove("GIT_DIFF_OPTS").envs([
            ("LC_ALL", "C"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_AUTHOR_NAME", AUTHOR.0),
            ("GIT_AUTHOR_EMAIL", AUTHOR.1),
            ("GIT_COMMITTER_NAME", AUTHOR.0),
            ("GIT_COMMITTER_EMAIL", AUTHOR.1),
        ]);
        command
    }

    /// What git prints. A failure is an error that quotes git.
    pub fn bytes<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        run(&mut self.command(args), &[])
    }

    /// The same as text, without the final line end.
    pub fn text<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<String> {
        self.bytes(args).map(|bytes| line(&bytes))
    }

    /// For commands that answer "no" with status 1.
    pub fn ask<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
    ) -> Result<Option<String>> {
        let mut command = self.command(args);
        let output = output(&mut command, &[])?;
        match output.status.code() {
            Some(1) => Ok(None),
            _ => stdout(&command, output).map(|bytes| Some(line(&bytes))),
        }
    }

    /// The commit that a revision names, if it names one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.ask(["rev-parse", "--quiet", "--verify", "--end-of-options", &commit])
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        self.ask(["merge-base", "--end-of-options", one, other])
    }

    pub fn is_ancestor(&self, ancestor: &str, commit: &str) -> Result<bool> {
        let args = ["merge-base", "--is-ancestor", "--end-of-options", ancestor, commit];
        Ok(self.ask(args)?.is_some())
    }

    /// The patch between two commits or trees, with renames and whole blob ids. Of a file that is
    /// [never shown](Attributes::hides) it holds the name alone.
    pub fn diff(&self, base: &str, head: &str) -> Result<Vec<u8>> {
        let mut command = self.command(["diff-tree", "-r", "-p", "-M", "--full-index"]);
        command.args(["--no-ext-diff", "--no-textconv", "--ignore-submodules=none"]);
        command.args(["--end-of-options", base, head, "--"]);
        // Attributes come from the base, so that a change cannot hide itself with `-diff`.
        let diff = run(command.env("GIT_ATTR_SOURCE", base), &[])?;
        self.hide_files(diff, Some([base, head]))
    }

    /// Every path that differs between two commits, both names of a rename included.
    pub fn changed_paths(&self, base: &str, head: &str) -> Result<Vec<String>> {
        let args = ["diff-tree", "-r", "-z", "--name-only", "--end-of-options", base, head, "--"];
        Ok(records(&self.bytes(args)?).map(|path| String::from_utf8_lossy(path).into()).collect())
    }

    pub fn commit_tree(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let mut command = self.command(["commit-tree", tree]);
        command.args(parents.iter().flat_map(|parent| ["-p", parent]));
        run(&mut command, message.replace('\0', "").as_bytes()).map(|bytes| line(&bytes))
    }

    /// The git directory that all linked work trees share.
    pub fn common_dir(&self) -> Result<PathBuf> {
        self.text(["rev-parse", "--path-format=absolute", "--git-common-dir"]).map(PathBuf::from)
    }

    /// Where the loop keeps its local files: the forge, run records, dossiers and caches.
    pub fn state_dir(&self) -> Result<PathBuf> {
        match std::env::var_os("ADL_STATE_DIR").filter(|dir| !dir.is_empty()) {
            Some(dir) => Ok(dir.into()),
            None => Ok(self.common_dir()?.join("adl")),
        }
    }

    pub fn top_level(&self) -> Result<PathBuf> {
        // Git names no work tree to a process that is inside `.git`.
        let above = if self.dir.ends_with(".git") { ".." } else { "." };
        self.text(["-C", above, "rev-parse", "--show-toplevel"]).map(PathBuf::from)
    }
}

/// Whether git failed only because there is no repository here.
pub fn is_outside_repository(error: &anyhow::Error) -> bool {
    error.to_string().contains("not a git repository")
}

/// Git's one-line answer as text.
pub fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned()
}

/// The records of `-z` output.
pub fn records(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}
