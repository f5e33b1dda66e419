//! Runs the agent in its clone, and collects what it changed.

use std::time::Duration;

use adl_config::ReviewEvidence;
use adl_events::variable;
use adl_git::Repo;
use adl_scratch::{Cache, Scratch};
use adl_subprocess::{Finished, Limits};
use anyhow::{Context, Result, ensure};

use crate::transcript::Transcript;

const DEFAULT_SECONDS: u32 = 1800;
const OUTPUT_BYTES: usize = 8 << 20;
const QUOTED_CHARS: usize = 1500;

/// The only credentials that an agent keeps, unless `ADL_AGENT_KEEP_ENV` names more.
const MODEL_KEYS: [&str; 11] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "DASHSCOPE_API_KEY",
    "DEEPSEEK_API_KEY",
    "GEMINI_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
];
const FORGE_PREFIXES: [&str; 4] = ["ACTIONS_", "AI_PR_", "GH_", "GITHUB_"];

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
    kept: Vec<String>,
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
        let more = variable("ADL_AGENT_KEEP_ENV").unwrap_or_default();
        let kept: Vec<String> =
            more.split([',', ' ']).chain(MODEL_KEYS).map(String::from).collect();
        for name in &kept {
            let is_forge = FORGE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
            ensure!(
                !is_forge,
                "ADL_AGENT_KEEP_ENV names {name}, and an agent gets no forge credential"
            );
        }
        Ok(Self { script, seconds, kept })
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
        let mut scratch = Scratch::open(repo, "agent")?;
        let setup = config.setup.as_ref().map(|setup| setup.0.as_str());
        let cache = Cache { paths: &config.cache, filled_by: setup.unwrap_or_default() };
        scratch.checkout(head, &cache)?;
        // A failed setup may be the very thing to fix, so the agent runs all the same.
        if let Some(setup) = setup {
            let limits = limits(config.setup_timeout_seconds);
            adl_subprocess::run(&mut scratch.shell(setup, |_| false), b"", &limits)?;
        }
        let litter: Vec<&str> = config.cache.iter().map(String::as_str).chain(LITTER).collect();
        let before = scratch.snapshot(&litter)?;

        let task_file = scratch.dir().join(".git/adl-task.md");
        std::fs::write(&task_file, task)?;
        let mut command =
            scratch.shell(&self.script, |name| self.kept.iter().any(|kept| kept == name));
        command.env("ADL_TASK_FILE", task_file);
        let finished = adl_subprocess::run(&mut command, task.as_bytes(), &limits(self.seconds));
        let finished = finished.context("cannot start ADL_AGENT_COMMAND")?;
        let tree = match self.failure(&finished) {
            Some(failure) => Err(failure),
            None if repo.changed_paths(head, &before)?.is_empty() => Ok(scratch.snapshot(&litter)?),
            None => {
                // What the setup wrote is no part of the change.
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
        let said = adl_escape::tail(&adl_secrets::redact(said.trim()), QUOTED_CHARS).into_owned();
        Some(format!("the agent {how}\n{said}").trim_end().to_owned())
    }
}

fn limits(seconds: u32) -> Limits {
    Limits { timeout: Duration::from_secs(seconds.into()), output_bytes: OUTPUT_BYTES }
}
