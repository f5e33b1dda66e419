//! A separate clone with no remote, and the sandbox in which a repository's code runs there.
//!
//! The files are written and read back by the user's repository, through an index of its own. The
//! `.git` inside the clone is for the commands alone: it is made anew for every checkout and never
//! read, so a hook or a setting that a command leaves there has no effect.

mod denials;
mod environment;
mod files;
mod fingerprint;
mod home;
mod installed;
mod job;
mod need;
pub mod sandbox;
pub mod signals;
mod slot;
pub mod subprocess;
mod system;
mod toolchains;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use adl_config::ReviewEvidence;
use adl_dossier::Confinement;
use adl_ecosystems::ECOSYSTEMS;
use adl_git::{Repo, TreeEntry};
use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

pub use denials::advice;
use files::{cleared, inside, remove};
pub use home::Home;
pub use job::{Job, Ran};
pub use need::{Author, can_seal, sandbox_for};
use slot::Slot;

const SUBMODULE: u32 = 0o160_000;
const LARGEST_CREDENTIAL_FILE: u64 = 4 << 20;
const PATHS_ON_STDIN: [&str; 2] = ["--pathspec-from-file=-", "--pathspec-file-nul"];

pub struct Scratch {
    config: ReviewEvidence,
    confinement: Option<Confinement>,
    git_dir: PathBuf,
    slot: Slot,
    tree: PathBuf,
    home: Home,
    users_home: PathBuf,
    /// What stays hidden even where it lies in a system folder or a toolchain's.
    private: Vec<PathBuf>,
    /// Of the commit that is checked out.
    entries: Vec<TreeEntry>,
    is_sealed: bool,
}

impl Scratch {
    /// Locks a clone that no other process is using. Each `purpose` has clones of its own.
    pub fn open(
        repo: &Repo,
        purpose: &str,
        config: &ReviewEvidence,
        author: Author,
    ) -> Result<Self> {
        let confinement = sandbox_for(author)?;
        let git_dir = repo.common_dir()?;
        let slot = Slot::take(&git_dir, purpose)?;
        let (tree, home) = (slot.dir.join("tree"), Home(slot.dir.join("home")));
        remove(&slot.dir.join("index.lock"))?;
        let users_home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let private = [repo.top_level().ok(), Some(git_dir.clone()), slot.root().map(Into::into)];
        let private = private.into_iter().flatten().filter_map(|path| path.canonicalize().ok());
        let private = private.chain(users_home.clone()).collect();
        let (config, users_home) = (config.clone(), users_home.unwrap_or(home.0.clone()));
        let entries = Vec::new();
        Ok(Self {
            config,
            confinement,
            git_dir,
            slot,
            tree,
            home,
            users_home,
            private,
            entries,
            is_sealed: false,
        })
    }

    pub fn dir(&self) -> &Path {
        &self.tree
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn temp(&self) -> PathBuf {
        self.slot.dir.join("tmp")
    }

    /// `None` if commands run unconfined.
    pub fn confinement(&self) -> Option<&Confinement> {
        self.confinement.as_ref()
    }

    /// Leaves exactly the commit's files, what `setup` installed, builds and downloaded packages.
    pub fn checkout(&mut self, commit: &str) -> Result<()> {
        self.entries = Repo::at(&self.git_dir).tree(commit)?;
        let (key, key_file) = (self.cache_key(), self.slot.dir.join("cache-key"));
        let still_valid = fs::read_to_string(&key_file).is_ok_and(|old| old == key);
        let kept = if still_valid { &self.config.cache[..] } else { &[] };
        fs::create_dir_all(&self.tree)?;
        self.replace_files(commit, kept).or_else(|_| {
            files::make_writable(&self.tree);
            self.replace_files(commit, kept)
        })?;
        if still_valid
            && installed::restore(&self.installed()?, &self.installed_record())?
                == installed::Found::ChangedInCache
        {
            remove(&self.home.0)?;
        }
        self.home.reset()?;
        remove(&self.temp())?;
        fs::create_dir(self.temp())?;
        fs::write(key_file, key)?;
        // A failing test may print what it has read.
        self.credential_files().for_each(|(_, content)| adl_secrets::hide_values_in(&content));
        self.make_git_folder(commit).context("cannot set the separate clone up")
    }

    /// Runs `setup`, if there is one. What it leaves in the `cache` is kept as it is now.
    pub fn set_up(&self, output_bytes: usize) -> Result<Option<Ran>> {
        let Some(setup) = &self.config.setup else { return Ok(None) };
        let seconds = self.config.setup_timeout_seconds;
        let ran = self.run(&Job { script: &setup.0, seconds, output_bytes, ..Job::default() })?;
        installed::note(&self.installed()?, &self.installed_record())?;
        Ok(Some(ran))
    }

    /// For a command that sends what it reads to a model. Call it right after the checkout.
    /// What a filter has decrypted goes too. What LFS holds is no secret, and tests may need it.
    pub fn remove_secret_files(&self, commit: &str) -> Result<()> {
        let files = self.entries.iter().filter(|entry| entry.is_regular());
        let paths: Vec<&str> = files.filter_map(|entry| entry.path.to_str().ok()).collect();
        let attributes = Repo::at(&self.git_dir).attributes(&[commit], paths.iter().copied())?;
        let credentials: HashMap<_, _> = self.credential_files().collect();
        for path in paths {
            let (file, attributes) = (self.tree.join(path), attributes.of(path));
            let content = credentials.get(&file).map_or(&[][..], Vec::as_slice);
            let is_lfs = attributes.filter.as_deref() == Some("lfs");
            if attributes.hides(path, content).is_some_and(|why| why.is_credentials() || !is_lfs) {
                remove(&file)?;
            }
        }
        Ok(())
    }

    /// For a model's own commands, whose output it reads. From here on there is no network and no
    /// history, and no variable, socket or credential file that the config grants.
    pub fn seal(&mut self) -> Result<()> {
        ensure!(self.confinement.is_some(), "a model's commands run only in a sandbox");
        remove(&self.tree.join(".git"))?;
        let grants = &mut self.config.sandbox;
        (grants.env, grants.unix_sockets, self.is_sealed) = (Vec::new(), false, true);
        for paths in [&mut grants.read, &mut grants.write] {
            paths.retain(|path| !adl_secrets::may_be_credential_file(path));
        }
        Ok(())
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

    /// Stores everything that is not ignored as a tree of the user's repository. Untracked paths
    /// that match `unwanted` are left out too.
    pub fn snapshot(&self, unwanted: &[&str]) -> Result<String> {
        let patterns = self.slot.dir.join("unwanted");
        fs::write(&patterns, unwanted.join("\n"))?;
        let excludes = format!("core.excludesFile={}", patterns.display());
        self.disown_submodules()?;
        self.git(&["-c", &excludes, "add", "--all"], b"")?;
        self.git(&["write-tree"], b"")
    }

    /// Stores the commit's tree with these paths as they now are, and nothing else changed.
    pub fn snapshot_of(&self, paths: &[&str]) -> Result<String> {
        let listed: String = paths.iter().map(|path| format!("{path}\0")).collect();
        self.disown_submodules()?;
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

    fn replace_files(&self, commit: &str, kept: &[String]) -> Result<()> {
        remove(&self.tree.join(".git"))?;
        self.git(&["read-tree", "--reset", "-u", "--end-of-options", commit], b"")?;
        let kept = kept.iter().flat_map(|path| ["-e", path]);
        self.git(&["clean", "-ffdxq"].into_iter().chain(kept).collect::<Vec<_>>(), b"")?;
        for submodule in self.entries.iter().filter(|entry| entry.mode == SUBMODULE) {
            let folder = cleared(&self.tree, &submodule.path.to_path_lossy())?;
            folder.map_or(Ok(()), fs::create_dir)?;
        }
        Ok(())
    }

    fn credential_files(&self) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
        self.entries.iter().filter(|entry| entry.is_regular()).filter_map(|entry| {
            let path = entry.path.to_str_lossy();
            let file =
                adl_secrets::may_be_credential_file(&path).then(|| self.tree.join(&*path))?;
            let is_small = fs::metadata(&file).ok()?.len() <= LARGEST_CREDENTIAL_FILE;
            let content = is_small.then(|| fs::read(&file).ok())??;
            adl_secrets::is_credential_file(&path, &content).then_some((file, content))
        })
    }

    /// The untracked paths that match `cache` and are no `builds`.
    fn installed(&self) -> Result<Vec<PathBuf>> {
        if self.config.cache.is_empty() {
            return Ok(Vec::new());
        }
        let list = ["ls-files", "-z", "--others", "--ignored", "--directory"];
        let patterns = self.config.cache.iter().flat_map(|path| ["-x", path]);
        let listed = self.git_bytes(&list.into_iter().chain(patterns).collect::<Vec<_>>(), b"")?;
        let listed: Vec<&[u8]> = listed.split_str("\0").filter(|path| !path.is_empty()).collect();
        let builds = adl_ecosystems::glob_set(&self.config.builds)?;
        // Git also lists a folder that holds nothing but matches, just before them.
        let holds_next = |index: usize| {
            let path = listed[index];
            path.ends_with(b"/") && listed.get(index + 1).is_some_and(|next| next.starts_with(path))
        };
        let matches =
            (0..listed.len()).filter(|index| !holds_next(*index)).map(|index| listed[index]);
        let installed = matches.filter(|path| !builds.is_match(path.to_path_lossy()));
        Ok(installed
            .map(|path| self.tree.join(path.to_path_lossy()).components().collect())
            .collect())
    }

    fn installed_record(&self) -> PathBuf {
        self.slot.dir.join("installed")
    }

    /// Git would run in each submodule to see if it changed, under settings that a command wrote.
    fn disown_submodules(&self) -> Result<()> {
        let index = self.git_bytes(&["ls-files", "-z", "--stage"], b"")?;
        let submodules = index.split_str("\0").filter(|entry| entry.starts_with(b"160000 "));
        for (_, path) in submodules.filter_map(|entry| entry.split_once_str("\t")) {
            let own = inside(&self.tree, &path.to_path_lossy().join(".git"));
            own.map_or(Ok(()), |own| remove(&own))?;
        }
        Ok(())
    }

    /// The `cache` is dropped when `setup`, a manifest or a lock file changes.
    fn cache_key(&self) -> String {
        let declares_dependencies = |entry: &&TreeEntry| {
            let path = entry.path.to_string();
            let name = adl_text::paths::name_of(&path);
            adl_ecosystems::is_lock_file(&path)
                || ECOSYSTEMS.iter().any(|ecosystem| ecosystem.is_manifest(name))
        };
        let ids = self.entries.iter().filter(declares_dependencies).map(|entry| entry.id.as_str());
        adl_text::digest(ids.chain(self.config.setup.iter().map(|setup| setup.0.as_str())))
    }

    /// History and tags are borrowed, since builds often ask git for their version.
    fn make_git_folder(&self, commit: &str) -> Result<()> {
        let format = if commit.len() == 64 { "sha256" } else { "sha1" };
        let mut init = Repo::apart(&self.tree).command(["init", "-q", "--template="]);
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
        self.git_bytes(args, input).map(|bytes| adl_git::line(&bytes))
    }

    fn git_bytes(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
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
        adl_git::run(&mut command, input).with_context(help)
    }
}
