//! The one place that starts a repository's or a model's code.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::sandbox::Policy;
use crate::subprocess::{self, Captured, Finished};
use adl_dossier::Denial;
use anyhow::{Context, Result};

use crate::environment::{self, Variables};
use crate::toolchains::Toolchains;
use crate::{Scratch, denials, system};

/// One command line for bash, and what it gets beyond the `sandbox` of the config.
#[derive(Default)]
pub struct Job<'a> {
    pub script: &'a str,
    /// Where it starts, from the clone's root.
    pub folder: &'a str,
    pub input: &'a [u8],
    pub seconds: u32,
    /// Of each stream, only the last this many bytes are kept.
    pub output_bytes: usize,
    pub variables: Vec<(OsString, OsString)>,
    pub writable: Vec<PathBuf>,
}

pub struct Ran {
    pub finished: Finished,
    /// For a failure: what the sandbox refused it.
    pub denied: Vec<Denial>,
    /// For a failure: what it speaks of and was not given, which may or may not be the cause.
    pub missed: Vec<Denial>,
}

impl Scratch {
    /// Runs the job in the sandbox. Nothing that it started is alive afterwards.
    pub fn run(&self, job: &Job) -> Result<Ran> {
        let (policy, variables) = self.prepare(job)?;
        let policy = self.confinement.as_ref().map(|_| &policy);
        let mut command = crate::sandbox::command(policy, &self.tree.join(job.folder))?;
        command.args(subprocess::SHELL).arg(job.script);
        command.current_dir(&self.slot.dir).env_clear().envs(&variables);
        let timeout = Duration::from_secs(job.seconds.into());
        let limits = subprocess::Limits { timeout, output_bytes: job.output_bytes };
        let finished = subprocess::run_guard(&mut command, job.input, &limits).context(
            "cannot start adl-sandbox, which is installed beside adl; install adl again",
        )?;
        if finished.status.is_some_and(|status| status.success()) {
            return Ok(Ran { finished, denied: Vec::new(), missed: Vec::new() });
        }
        let output = [&finished.stdout, &finished.stderr].map(Captured::without_colours).join("\n");
        let (denied, missed) = self.denials(job, &output)?;
        Ok(Ran { denied, missed, finished })
    }

    /// What this text of a failure shows that the job was refused, and what it was not given.
    pub fn denials(&self, job: &Job, failure: &str) -> Result<(Vec<Denial>, Vec<Denial>)> {
        let (policy, variables) = self.prepare(job)?;
        let policy = self.confinement.as_ref().map(|_| &policy);
        let (private_home, users_home) = (&*self.home.0, &*self.users_home);
        let limits = denials::Limits { policy, variables: &variables, private_home, users_home };
        Ok((limits.refused(failure), limits.missed(failure)))
    }

    fn prepare(&self, job: &Job) -> Result<(Policy, Variables)> {
        let (grants, temp) = (&self.config.sandbox, self.temp());
        let mut toolchains = Toolchains::find(&self.users_home, &self.private, &self.tree);
        // A model may not widen what it reads by naming a path, so only the checks' paths count.
        let checks = self.config.checks.values().map(|check| check.command.0.as_str());
        let named =
            if self.is_sealed { checks.collect::<Vec<_>>().join(" ") } else { job.script.into() };
        for word in named.split(|c: char| c.is_whitespace() || "\"';&|()=".contains(c)) {
            if let Some(path) = self.users_path(word).filter(|path| toolchains.add_named(path)) {
                // A program finds its libraries from the folder above its `bin`.
                let folders = path.ancestors().take(3);
                let readable = |up: &&Path| {
                    up.canonicalize().is_ok_and(|real| toolchains.readable.contains(&real))
                };
                self.link_from_home(folders.filter(readable).last().unwrap_or(&path))?;
            }
        }
        let mut variables = environment::allowed(&self.home.0, &temp);
        for (name, value) in toolchains.variables {
            // Such as `~/.nvm`, whose script a command may name.
            if Path::new(&value).parent() == Some(&self.users_home) && name != "PYTHONUSERBASE" {
                self.link_from_home(value.as_ref())?;
            }
            variables.insert(name.into(), value);
        }
        let passed = environment::inherited(grants.env.iter().map(String::as_str));
        passed.values().filter_map(|value| value.to_str()).for_each(adl_secrets::hide_value);
        variables.extend(passed.into_iter().chain(job.variables.iter().cloned()));
        environment::point_at_clone(&mut variables, &self.tree, &self.entries);

        let mut policy = system::policy(&self.private);
        policy.unix_sockets = grants.unix_sockets;
        policy.offline = self.is_sealed;
        policy.read.extend(toolchains.readable);
        if !self.is_sealed {
            policy.read.extend(self.object_stores());
        }
        policy.write.extend([self.tree.clone(), self.home.0.clone(), temp]);
        policy.write.extend(job.writable.iter().filter_map(|path| path.canonicalize().ok()));
        for path in grants.read.iter().filter_map(|path| self.users_path(path)) {
            policy.read.extend(self.grant(&path)?);
        }
        for path in grants.write.iter().filter_map(|path| self.users_path(path)) {
            // Only what exists can be granted.
            if !path.exists() {
                fs::create_dir_all(&path)
                    .with_context(|| format!("sandbox.write: cannot make {}", path.display()))?;
            }
            policy.write.extend(self.grant(&path)?);
        }
        Ok((policy, variables))
    }

    /// An absolute path, or one from the user's home folder.
    pub fn users_path(&self, word: &str) -> Option<PathBuf> {
        match ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| word.strip_prefix(home)) {
            Some(below) => Some(self.users_home.join(below)),
            None => word.starts_with('/').then(|| word.into()),
        }
    }

    /// The real path, if it is there.
    fn grant(&self, path: &Path) -> Result<Option<PathBuf>> {
        let Ok(real) = path.canonicalize() else { return Ok(None) };
        if path == self.users_home {
            fs::read_dir(path)?.try_for_each(|entry| self.link_from_home(&entry?.path()))?;
        }
        self.link_from_home(path).map(|()| Some(real))
    }

    /// Lets `~/path` mean the same in the private home as in the user's.
    pub fn link_from_home(&self, path: &Path) -> Result<()> {
        let is_plain =
            |below: &&Path| below.file_name().is_some() && below.iter().all(|part| part != "..");
        let below = path.strip_prefix(&self.users_home).ok().filter(is_plain);
        below.map_or(Ok(()), |below| self.home.link(below, path))
    }

    /// The clone borrows the repository's objects, which may borrow others in turn.
    fn object_stores(&self) -> Vec<PathBuf> {
        let mut stores: Vec<PathBuf> =
            self.git_dir.join("objects").canonicalize().into_iter().collect();
        let mut done = 0;
        while let Some(store) = stores.get(done).cloned() {
            let borrowed = fs::read_to_string(store.join("info/alternates")).unwrap_or_default();
            for other in borrowed.lines().filter_map(|line| store.join(line).canonicalize().ok()) {
                if !stores.contains(&other) {
                    stores.push(other);
                }
            }
            done += 1;
        }
        stores
    }
}
