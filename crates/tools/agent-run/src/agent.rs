//! Runs the agent in its clone, and collects what it changed.

use adl_config::ReviewEvidence;
use adl_exec::subprocess::Finished;
use adl_exec::{Author, Job, Ran, Scratch};
use adl_git::Repo;
use adl_host::variable;
use anyhow::{Context, Result, ensure};

use crate::login::Login;
use crate::transcript::Transcript;

const DEFAULT_SECONDS: u32 = 1800;
const OUTPUT_BYTES: usize = 8 << 20;
const QUOTED_CHARS: usize = 1500;
const TASK_FILE: &str = "adl-task.md";

/// What agents and the tests they run leave behind, in repositories that do not ignore it.
const LITTER: [&str; 6] = [
    ".aider*",
    "/.claude/settings.local.json",
    "/.qwen/",
    ".DS_Store",
    ".pytest_cache/",
    "__pycache__/",
];

pub(crate) struct Agent {
    script: String,
    seconds: u32,
    login: Login,
    kept_variables: Vec<String>,
    kept_paths: Vec<String>,
}

pub(crate) struct Work {
    /// The head with the agent's changes, or how the agent failed.
    pub tree: Result<String, String>,
    pub timed_out: bool,
    pub transcript: Transcript,
    pub ms: u64,
}

impl Agent {
    pub fn from_environment() -> Result<Self> {
        let script = variable("ADL_AGENT_COMMAND")
            .context("ADL_AGENT_COMMAND is not set; docs/agents.md has recipes")?;
        let seconds = variable("ADL_AGENT_TIMEOUT_SECONDS")
            .map_or(Ok(DEFAULT_SECONDS), |text| text.trim().parse());
        let seconds = seconds.context("ADL_AGENT_TIMEOUT_SECONDS must be a whole number")?;
        let kept_variables = list("ADL_AGENT_KEEP_ENV", &[',', ' ']);
        for name in &kept_variables {
            let is_forge = !adl_host::may_be_passed(name) && !name.starts_with("ADL_");
            ensure!(
                !is_forge,
                "ADL_AGENT_KEEP_ENV names {name}, and an agent gets no forge credential"
            );
        }
        let (login, kept_paths) = (Login::of(&script), list("ADL_AGENT_KEEP_PATHS", &[',', ':']));
        Ok(Self { script, seconds, login, kept_variables, kept_paths })
    }

    /// The program's name, for run records. Leading assignments may hold a key.
    pub fn name(&self) -> String {
        let program = self.script.split_whitespace().find(|word| !word.contains('='));
        program.and_then(|path| path.rsplit('/').next()).unwrap_or_default().to_owned()
    }

    pub fn work(
        &self,
        repo: &Repo,
        head: &str,
        task: &str,
        config: &ReviewEvidence,
    ) -> Result<Work> {
        let mut scratch = Scratch::open(repo, "agent", config, Author::ModelOrStranger)?;
        scratch.checkout(head)?;
        scratch.remove_secret_files(head)?;
        // A failed setup may be the very thing to fix, so the agent runs all the same.
        scratch.set_up(0)?;
        let litter: Vec<&str> = config.cache.iter().map(String::as_str).chain(LITTER).collect();
        let before = scratch.snapshot(&litter)?;

        let Ran { finished, denied, missed } = self.run(&scratch, task)?;
        let withheld = if denied.is_empty() { missed } else { denied };
        let tree = match self.failure(&finished) {
            Some(failure) if withheld.is_empty() => Err(failure),
            Some(failure) => {
                Err(format!("{failure}\n{}", adl_exec::advice("the agent", &withheld)))
            }
            None if repo.changed_paths(head, &before)?.is_empty() => Ok(scratch.snapshot(&litter)?),
            None => {
                // What the setup wrote, and the files kept from the agent, are no part of the change.
                let after = scratch.snapshot(&litter)?;
                let own = repo.changed_paths(&before, &after)?;
                Ok(scratch.graft(head, &after, &own)?)
            }
        };
        let stdout = adl_secrets::redact(&finished.stdout.text()).into_owned();
        Ok(Work {
            tree,
            timed_out: finished.status.is_none(),
            transcript: Transcript::read(&stdout, &finished.stderr.text()),
            ms: finished.took.as_millis() as u64,
        })
    }

    fn run(&self, scratch: &Scratch, task: &str) -> Result<Ran> {
        let mut writable = self.login.lend(scratch)?;
        for named in &self.kept_paths {
            let path = scratch.users_path(named).filter(|path| path.exists());
            let path = path.with_context(|| {
                format!("ADL_AGENT_KEEP_PATHS: {named} has to start with / or ~/, and to exist")
            })?;
            scratch.link_from_home(&path)?;
            writable.push(path);
        }
        scratch.home().write(TASK_FILE.as_ref(), task.as_bytes())?;
        let mut variables = self.login.variables(&self.kept_variables);
        let kept_values = self.kept_variables.iter().filter_map(|name| variable(name));
        kept_values.for_each(|value| adl_secrets::hide_value(&value));
        variables.push(("NO_COLOR".into(), "1".into()));
        variables.push(("ADL_TASK_FILE".into(), scratch.home().path().join(TASK_FILE).into()));
        let script = &match scratch.confinement() {
            Some(_) => self.login.without_own_sandbox(&self.script),
            None => self.script.clone(),
        };
        let (input, seconds) = (task.as_bytes(), self.seconds);
        let ran = scratch.run(&Job {
            script,
            input,
            seconds,
            output_bytes: OUTPUT_BYTES,
            variables,
            writable,
            folder: "",
        });
        self.login.take_back(scratch)?;
        ran
    }

    /// Half-done work is never a candidate.
    fn failure(&self, finished: &Finished) -> Option<String> {
        let how = match finished.status {
            Some(status) if status.success() => return None,
            Some(status) => format!("failed ({status})"),
            None => {
                format!("did not end within {} seconds (ADL_AGENT_TIMEOUT_SECONDS)", self.seconds)
            }
        };
        let said = format!("{}\n{}", finished.stdout.text().trim(), finished.stderr.text().trim());
        let said =
            adl_text::escape::tail(&adl_secrets::redact(said.trim()), QUOTED_CHARS).into_owned();
        Some(format!("the agent {how}\n{said}").trim_end().to_owned())
    }
}

fn list(name: &str, separators: &[char]) -> Vec<String> {
    let text = variable(name).unwrap_or_default();
    text.split(separators)
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(String::from)
        .collect()
}
