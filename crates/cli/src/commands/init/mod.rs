//! `adl init`: sets a repository up, and never loses what someone wrote.

mod detect;
mod source;

use std::fs;
use std::io::ErrorKind;

use adl_config::{ConfigFile, Loop, ReviewEvidence};
use adl_dossier::Stage;
use anyhow::{Context, Result};
use clap::Args;

use crate::embedded::{Files, embed};
use crate::launcher::Launcher;
use crate::{Exit, Options, files, provider};
use source::Source;
pub use source::{HOW_TO_NAME_SOURCE, NO_OWNER};

/// This repository's own callers, which are also the ones that every other repository gets.
const LOOP: Files = embed!("github":
    "workflows/adl-validate.yml", "workflows/adl-generate.yml", "workflows/adl-review.yml",
    "workflows/adl-fix.yml", "workflows/adl-conflicts.yml", "workflows/adl-reset.yml",
    "workflows/adl-closed.yml", "ISSUE_TEMPLATE/adl-bug.md", "ISSUE_TEMPLATE/adl-change.md",
);
const GATES: Files = embed!("templates": "workflows/adl-gates.yml");

/// Set this repository up: workflows, issue templates, labels and a short config
#[derive(Args)]
#[command(after_help = "Example:\n  adl init --dry-run")]
pub struct Init {
    /// Write only the config, for use on this machine
    #[arg(long, conflicts_with_all = ["gates_only", "source"])]
    local: bool,
    /// Write only one keyless workflow that runs the guardrails on every pull request
    #[arg(long)]
    gates_only: bool,
    /// Also bring existing workflows and labels up to date; config and templates are never replaced
    #[arg(long)]
    update: bool,
    /// The repository and version of adl that the workflows call [default: this adl's]
    #[arg(long, value_name = "OWNER/NAME[@PIN]")]
    source: Option<Source>,
}

impl Init {
    pub fn run(self, options: &Options) -> Result<Exit> {
        let launcher = Launcher::open(options)?;
        let source = self.source.clone().unwrap_or_default();
        if !self.local {
            self.write_workflows(&launcher, &source)?;
        }
        if !self.gates_only {
            self.write_config(&launcher)?;
        }
        if !self.local && !self.gates_only {
            self.create_labels(&launcher)?;
        }
        say(&self.what_follows(&launcher)?)?;
        if !self.local && !source.is_known() {
            let message = format!(
                "this build of adl does not know its own repository, so the workflows cannot run \
                 yet\n  help: before you commit them, {HOW_TO_NAME_SOURCE}"
            );
            adl_host::Event::warn("source_unknown", message).emit();
        }
        Ok(Exit::Fine)
    }

    fn write_workflows(&self, launcher: &Launcher, source: &Source) -> Result<()> {
        let default = launcher.repo.default_branch()?.map(|branch| branch.name);
        let default = default.or(launcher.repo.current_branch()?).unwrap_or_else(|| "main".into());
        let branches = format!("branches: [{}]", serde_json::to_string(&default)?);
        for (name, text) in if self.gates_only { GATES } else { LOOP } {
            let text = source.pin_in(text).replace("branches: [main]", &branches);
            self.write(launcher, &format!(".github/{name}"), &text)?;
        }
        Ok(())
    }

    fn write_config(&self, launcher: &Launcher) -> Result<()> {
        let folder = adl_config::directory_in_repository();
        let path = format!("{folder}/{}", ReviewEvidence::NAME);
        // The other spelling would make two files of one name.
        let other = path.replace(".yaml", ".yml");
        if launcher.repo.dir().join(&other).exists() {
            return say(&format!("kept       {other}"));
        }
        let (text, has_checks) = detect::review_evidence(launcher.repo.dir(), !self.local);
        if self.write(launcher, &path, &text)? {
            text.lines().skip(1).try_for_each(|line| say(&format!("             {line}")))?;
            if !has_checks {
                say("           No test command was found. Add yours, or changes go untested.")?;
            }
        }
        Ok(())
    }

    /// Says whether it wrote the file, or would have.
    fn write(&self, launcher: &Launcher, name: &str, text: &str) -> Result<bool> {
        let path = launcher.repo.dir().join(name);
        let old = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read {name}"))?),
        };
        let old = old.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let is_workflow = name.starts_with(".github/workflows/");
        let is_committed = || {
            launcher
                .repo
                .text(["status", "--porcelain", "--ignored", "--", name])
                .map(|s| s.is_empty())
        };
        let (writes, verb, note) = match &old {
            _ if path.is_symlink() => (false, "kept", "  (a link)"),
            None => (true, "write", ""),
            Some(old) if old.lines().eq(text.lines()) => (false, "unchanged", ""),
            Some(_) if !is_workflow => (false, "kept", ""),
            Some(_) if !self.update => (false, "kept", "  (it differs; --update replaces it)"),
            Some(old) if source::differ_only_in_source(old, text) || is_committed()? => {
                (true, "update", "")
            }
            Some(_) => (false, "kept", "  (commit your edits, and --update replaces it)"),
        };
        let verb = match (writes, launcher.options.dry_run) {
            (true, true) => format!("would {verb}"),
            (true, false) if old.is_none() => "wrote".into(),
            (true, false) => "updated".into(),
            (false, _) => verb.into(),
        };
        if writes && !launcher.options.dry_run {
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder).with_context(|| format!("cannot write {name}"))?;
            files::replace(&path, text)?;
        }
        say(&format!("{verb:10} {name}{note}")).map(|()| writes)
    }

    /// Without a token the rest of the setup is still worth having.
    fn create_labels(&self, launcher: &Launcher) -> Result<()> {
        let mut labels = launcher.command("forge-call");
        labels.args(["labels", "--forge", "github"]).args(self.update.then_some("--update"));
        let output = labels.env("ADL_LOG", "text").output().context("cannot start forge-call")?;
        if output.status.success() {
            return String::from_utf8_lossy(&output.stdout).lines().try_for_each(say);
        }
        let why = String::from_utf8_lossy(&output.stderr);
        let why = why.trim().trim_start_matches("forge-call: ").replace("\n  help: ", "; ");
        say(&format!("no labels  {why}; then run `adl init` again"))
    }

    fn what_follows(&self, launcher: &Launcher) -> Result<String> {
        if self.gates_only {
            return Ok(
                "\nOnce this is committed, every pull request gets the guardrails as a check. \
                It needs no key and asks no model."
                    .into(),
            );
        }
        if self.local {
            let next = "\nNext: commit this on the default branch, and run `adl doctor`.";
            return Ok(match provider::check(launcher, Stage::Review) {
                Ok(()) => next.into(),
                Err(_) => format!("{next}\nFor a model, {}.", provider::HOW_TO_SET_UP),
            });
        }
        let caps = launcher.config.load::<Loop>()?.caps;
        Ok(format!(
            include_str!("../../../templates/what-follows.txt"),
            attempts = caps.attempts,
            item = caps.lifetime_tokens,
            day = caps.daily_tokens.map_or("at no limit".into(), |cap| cap.to_string()),
        ))
    }
}

fn say(line: &str) -> Result<()> {
    adl_runner::write_stdout(&(adl_text::escape::terminal(line.trim_end()) + "\n"))
}
