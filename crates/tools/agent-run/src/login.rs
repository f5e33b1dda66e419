//! What each known agent needs of the user's: its login, its settings and its variables.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use adl_exec::Scratch;
use adl_host::variable;
use anyhow::{Context, Result};
use serde::de::IgnoredAny;

struct Known {
    program: &'static str,
    /// Its folder in the home folder, and the variable that moves it.
    folder: (&'static str, &'static str),
    /// Files that it rewrites when it renews its login.
    logins: &'static [&'static str],
    /// Copied, since a hook that it wrote there would later run outside the sandbox.
    settings: &'static [&'static str],
    /// The starts of its variables' names.
    variables: &'static [&'static str],
}

/// Of the providers that an agent of any make may be set up for.
const PROVIDERS: &[&str] = &[
    "ANTHROPIC_",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "DASHSCOPE_",
    "DEEPSEEK_",
    "GEMINI_",
    "GROQ_",
    "MISTRAL_",
    "OLLAMA_",
    "OPENAI_",
    "OPENROUTER_",
];

const KNOWN: [Known; 4] = [
    Known {
        program: "claude",
        folder: (".claude", "CLAUDE_CONFIG_DIR"),
        logins: &[".claude/.credentials.json"],
        settings: &[".claude.json", ".claude/settings.json", ".claude/CLAUDE.md"],
        variables: &["ANTHROPIC_", "CLAUDE_CODE_", "DISABLE_"],
    },
    Known {
        program: "codex",
        folder: (".codex", "CODEX_HOME"),
        logins: &[".codex/auth.json"],
        settings: &[".codex/config.toml", ".codex/AGENTS.md"],
        variables: &["CODEX_API_KEY", "OPENAI_"],
    },
    Known {
        program: "qwen",
        folder: (".qwen", "QWEN_HOME"),
        logins: &[".qwen/oauth_creds.json"],
        settings: &[".qwen/settings.json", ".qwen/.env", ".qwen/QWEN.md"],
        variables: &["ANTHROPIC_", "DASHSCOPE_", "GEMINI_", "OPENAI_", "QWEN_"],
    },
    Known {
        program: "aider",
        folder: (".aider", ""),
        logins: &[],
        settings: &[
            ".aider.conf.yml",
            ".aider.model.metadata.json",
            ".aider.model.settings.yml",
            ".aider/analytics.json",
            ".aider/oauth-keys.env",
        ],
        variables: &["AIDER_", "LITELLM_"],
    },
];

pub(crate) struct Login(Option<&'static Known>);

impl Login {
    /// For the first known program that the command line names.
    pub fn of(script: &str) -> Self {
        let words = script.split(|c: char| c.is_whitespace() || "/\"';&|()@".contains(c));
        let mut names = words.map(|word| word.trim_end_matches("-code"));
        Self(names.find_map(|name| KNOWN.iter().find(|known| known.program == name)))
    }

    /// Codex's own sandbox cannot start inside another, and then it runs no command at all.
    pub fn without_own_sandbox(&self, script: &str) -> String {
        match self.0.is_some_and(|known| known.program == "codex") {
            true => script.replace("workspace-write", "danger-full-access"),
            false => script.to_owned(),
        }
    }

    pub fn variables(&self, also: &[String]) -> Vec<(OsString, OsString)> {
        let own = self.0.map_or(&[][..], |known| known.variables);
        // One with a login of its own has no use for the other providers' keys.
        let any = if self.0.is_none_or(|known| known.logins.is_empty()) { PROVIDERS } else { &[] };
        let is_wanted = |name: &str| {
            let is_folder = self.0.is_some_and(|known| known.folder.1 == name);
            also.iter().any(|named| named == name)
                || !is_folder && own.iter().chain(any).any(|start| name.starts_with(start))
        };
        let is_set = |value: &OsString| !value.is_empty();
        std::env::vars_os()
            .filter(|(name, value)| is_set(value) && name.to_str().is_some_and(is_wanted))
            .collect()
    }

    /// Puts the files in the private home, and gives the user's own that it has to be able to write.
    pub fn lend(&self, scratch: &Scratch) -> Result<Vec<PathBuf>> {
        for (name, source) in self.files(scratch, |known| known.settings) {
            let content =
                fs::read(&source).with_context(|| format!("cannot read {}", source.display()))?;
            scratch.home().write(name, &content)?;
        }
        let link =
            |(name, source): (&Path, PathBuf)| scratch.home().link(name, &source).map(|()| source);
        self.files(scratch, |known| known.logins).into_iter().map(link).collect()
    }

    /// A login that was renewed by replacing the link is the only valid one, so it goes back.
    pub fn take_back(&self, scratch: &Scratch) -> Result<()> {
        for (name, source) in self.files(scratch, |known| known.logins) {
            let renewed = scratch.home().read(name);
            if let Some(renewed) =
                renewed.filter(|json| serde_json::from_slice::<IgnoredAny>(json).is_ok())
            {
                fs::write(&source, renewed)
                    .with_context(|| format!("cannot write {}", source.display()))?;
            }
        }
        scratch.home().reset()
    }

    /// Each of them that the user has: its name in a home folder, and where it is.
    fn files(
        &self,
        scratch: &Scratch,
        which: fn(&Known) -> &'static [&'static str],
    ) -> Vec<(&'static Path, PathBuf)> {
        let Some(known) = self.0 else { return Vec::new() };
        let (folder, moved_by) = known.folder;
        let source = |name: &Path| match variable(moved_by) {
            Some(moved) => Some(Path::new(&moved).join(name.strip_prefix(folder).unwrap_or(name))),
            None => scratch.users_path(&format!("~/{}", name.display())),
        };
        let names = which(known).iter().map(Path::new);
        names.filter_map(|name| Some((name, source(name).filter(|file| file.is_file())?))).collect()
    }
}
