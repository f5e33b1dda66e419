//! A separate clone with no remote, in which a repository's code may run.
//!
//! The files are written and read back by the user's repository, through an index of its own. The
//! `.git` inside the clone is for the commands alone: it is made anew for every checkout and never
//! read, so a hook or a setting that a command leaves there has no effect.

mod environment;
mod slot;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use adl_git::{Repo, TreeEntry};
use adl_manifests::Ecosystem::{Cargo, DotNet, Go, Jvm, Npm, Python};
use anyhow::{Context, Result};

use slot::{Slot, remove};

const SUBMODULE: u32 = 0o160_000;
const PATHS_ON_STDIN: [&str; 2] = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/// What may stay in the clone from one checkout to the next.
#[derive(Default)]
pub struct Cache<'a> {
    /// Untracked paths, as in `.gitignore`.
    pub paths: &'a [String],
    /// What fills them. They are dropped when this, a manifest or a lock file changes.
    pub filled_by: &'a str,
}

pub struct Scratch {
    git_dir: PathBuf,
    slot: Slot,
    tree: PathBuf,
    /// Of the commit that is checked out.
    entries: Vec<TreeEntry>,
}

impl Scratch {
    /// Locks a clone that no other process is using. Each `purpose` has clones of its own.
    pub fn open(repo: &Repo, purpose: &str) -> Result<Self> {
        let git_dir = repo.common_dir()?;
        let slot = Slot::take(&git_dir, purpose)?;
        let tree = slot.dir.join("tree");
        remove(&slot.dir.join("index.lock"))?;
        Ok(Self { git_dir, slot, tree, entries: Vec::new() })
    }

    pub fn dir(&self) -> &Path {
        &self.tree
    }

    /// Leaves exactly the commit's files, and the cache.
    pub fn checkout(&mut self, commit: &str, cache: &Cache) -> Result<()> {
        self.entries = Repo::at(&self.git_dir).tree(commit)?;
        let (key, key_file) = (self.cache_key(cache), self.slot.dir.join("cache-key"));
        let still_valid = fs::read_to_string(&key_file).is_ok_and(|old| old == key);
        fs::create_dir_all(&self.tree)?;
        remove(&self.tree.join(".git"))?;
        self.git(&["read-tree", "--reset", "-u", "--end-of-options", commit], b"")?;
        let kept = cache.paths.iter().filter(|_| still_valid).flat_map(|path| ["-e", path]);
        self.git(&["clean", "-ffdxq"].into_iter().chain(kept).collect::<Vec<_>>(), b"")?;
        for submodule in self.entries.iter().filter(|entry| entry.mode == SUBMODULE) {
            let folder = self.tree.join(submodule.path.to_string());
            remove(&folder)?;
            fs::create_dir_all(folder)?;
        }
        fs::write(key_file, key)?;
        self.make_git_folder(commit).context("cannot set the separate clone up")
    }

    /// Replaces some paths with another commit's version of them, or deletes those it lacks.
    pub fn overlay(&self, commit: &str, paths: &[&str]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let source = format!("--source={commit}");
        let restore = ["--literal-pathspecs", "restore", "--staged", "--worktree", &source];
        self.git(&[&restore[..], &PATHS_ON_STDIN].concat(), paths.join("\0").as_bytes()).map(drop)
    }

    /// Replaces a tracked file, without following it if it is a link.
    pub fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        let file = self.tree.join(path);
        remove(&file)?;
        fs::write(&file, content).with_context(|| format!("cannot write {}", file.display()))
    }

    /// Stores everything that is not ignored as a tree of the user's repository. Untracked paths
    /// that match `unwanted` are left out too.
    pub fn snapshot(&self, unwanted: &[&str]) -> Result<String> {
        let patterns = self.slot.dir.join("unwanted");
        fs::write(&patterns, unwanted.join("\n"))?;
        let excludes = format!("core.excludesFile={}", patterns.display());
        self.git(&["-c", &excludes, "add", "--all"], b"")?;
        self.git(&["write-tree"], b"")
    }

    /// Stores the commit's tree with these paths as they now are, and nothing else changed.
    pub fn snapshot_of(&self, paths: &[&str]) -> Result<String> {
        let listed: String = paths.iter().map(|path| format!("{path}\0")).collect();
        self.git(&["update-index", "--remove", "-z", "--stdin"], listed.as_bytes())?;
        self.git(&["write-tree"], b"")
    }

    /// Stores the commit's tree with these paths as another tree has them.
    pub fn graft(&self, commit: &str, tree: &str, paths: &[String]) -> Result<String> {
        self.git(&["read-tree", "--end-of-options", commit], b"")?;
        if !paths.is_empty() {
            let reset = ["--literal-pathspecs", "reset", "-q", tree];
            self.git(&[&reset[..], &PATHS_ON_STDIN].concat(), paths.join("\0").as_bytes())?;
        }
        self.git(&["write-tree"], b"")
    }

    /// A command line that runs in the clone with no credentials but those for which `keep` is true.
    pub fn shell(&self, script: &str, keep: impl Fn(&str) -> bool) -> Command {
        let mut command = adl_subprocess::shell(script);
        command.current_dir(&self.tree);
        adl_subprocess::strip_environment(&mut command, keep);
        environment::point_at_clone(&mut command, &self.tree, &self.entries);
        command
    }

    fn cache_key(&self, cache: &Cache) -> String {
        let declares_dependencies = |entry: &&TreeEntry| {
            let path = entry.path.to_string();
            let name = adl_paths::name_of(&path);
            adl_classify::is_lock_file(&path)
                || [Npm, Python, Cargo, Go, Jvm, DotNet].iter().any(|kind| kind.is_manifest(name))
        };
        let ids = self.entries.iter().filter(declares_dependencies).map(|entry| entry.id.as_str());
        adl_digest::digest(ids.chain([cache.filled_by]))
    }

    /// History and tags are borrowed, since builds often ask git for their version.
    fn make_git_folder(&self, commit: &str) -> Result<()> {
        let format = if commit.len() == 64 { "sha256" } else { "sha1" };
        let mut init = Repo::at(&self.tree).command(["init", "-q", "--template="]);
        adl_subprocess::strip_environment(&mut init, |_| false);
        init.envs([("GIT_DEFAULT_HASH", format), ("GIT_DEFAULT_REF_FORMAT", "files")]);
        adl_git::run(&mut init, b"")?;
        let tags = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"];
        let (own, objects) = (self.tree.join(".git"), self.git_dir.join("objects"));
        fs::write(own.join("packed-refs"), Repo::at(&self.git_dir).bytes(tags)?)?;
        fs::write(own.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        fs::write(own.join("HEAD"), format!("{commit}\n"))?;
        fs::copy(self.slot.dir.join("index"), own.join("index"))?;
        if let Ok(shallow) = fs::read(self.git_dir.join("shallow")) {
            fs::write(own.join("shallow"), shallow)?;
        }
        Ok(())
    }

    fn git(&self, args: &[&str], input: &[u8]) -> Result<String> {
        let settings = [
            "core.autocrlf=false",
            "core.ignoreStat=false",
            "core.safecrlf=false",
            "core.sparseCheckout=false",
            "core.splitIndex=false",
            "core.untrackedCache=false",
            "submodule.recurse=false",
        ];
        let settings = settings.into_iter().flat_map(|setting| ["-c", setting]);
        let mut command = Repo::at(&self.tree).command(settings.chain(args.iter().copied()));
        command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.tree);
        command.env("GIT_INDEX_FILE", self.slot.dir.join("index"));
        let help =
            || format!("in the separate clone {}, which is safe to delete", self.tree.display());
        adl_git::run(&mut command, input).map(|bytes| adl_git::line(&bytes)).with_context(help)
    }
}
