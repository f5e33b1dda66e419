//! Runs one trial: the stage's own script, from after planning to before publishing.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::evals::{Named, Trial};
use adl_config::{Config, ConfigFile, Models, Prices, ReviewEvidence};
use adl_dossier::{Dossier, Evidence, Range, Reply, Task};
use adl_git::Repo;
use anyhow::{Context, Result};
use serde_json::json;

use crate::launcher::path_with_siblings;
use crate::{embedded, interrupt};

/// Prints the first saved reply that is left, and removes it.
const REPLAY: &str = r#"set -- "$ADL_EVAL_REPLIES"/*; cat "$1" && rm "$1""#;

pub struct Rig<'a> {
    config: &'a Config,
    no_sandbox: bool,
}

impl<'a> Rig<'a> {
    pub fn new(config: &'a Config, no_sandbox: bool) -> Self {
        Self { config, no_sandbox }
    }

    pub fn trial(&self, named: &Named, saved: Option<&Trial>) -> Result<Trial> {
        let Named { name, case } = named;
        let folder = embedded::temporary_folder("adl-eval-")?;
        let is_users = case.commits.is_some();
        let repo = match is_users {
            true => Repo::at(Repo::here().top_level()?),
            false => Repo::apart(subfolder(folder.path(), "repo")?),
        };
        let dossier = case.set_up(&repo).with_context(|| format!("cannot set up {name}"))?;
        let place = Place { repo, folder: folder.path(), no_sandbox: self.no_sandbox };

        // The user's guidelines and rules are about their own code. Their checks are never run,
        // so that the score is the model's.
        let applies = |name: &str| match is_users {
            true => name != ReviewEvidence::NAME,
            false => [Models::NAME, Prices::NAME].contains(&name),
        };
        let files = self.config.files().iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let config = Config::of_files(files.filter(|(name, _)| applies(name)));
        let mut script = place.command("bash", &config, &dossier)?;
        script.arg(embedded::script(case.task.stage().command(), folder.path())?);
        script.arg("1").args(phases(case.task)).env("ADL_STAGE", case.task.stage().to_string());
        // Another provider's answers would be scored as this one's.
        script.env("AI_PROVIDER_FALLBACK", "none");
        match saved {
            Some(saved) => place.replay(&mut script, &saved.replies)?,
            None => keep_provider_folder(&mut script)?,
        }
        let left = finish(script).with_context(|| format!("cannot run {name}"))?;
        let trial = Trial::judge(named, &left, |test, commit| place.hidden_test(test, commit))?;
        Ok(match saved {
            Some(saved) => Trial { spend: saved.spend, replies: saved.replies.clone(), ..trial },
            None => trial,
        })
    }
}

fn phases(task: Task) -> &'static [&'static str] {
    match task {
        Task::Permission => &["guard"],
        Task::Validation => &["propose"],
        Task::Review => &["verify", "propose"],
        _ => &["propose", "verify"],
    }
}

/// Where one trial runs.
struct Place<'a> {
    repo: Repo,
    folder: &'a Path,
    no_sandbox: bool,
}

impl Place<'_> {
    fn command(&self, program: &str, config: &Config, dossier: &Dossier) -> Result<Command> {
        let own = subfolder(self.folder, program)?;
        config.export(&own.join("config"))?;
        fs::write(own.join("input.json"), serde_json::to_vec(dossier)?)?;
        let mut command = Command::new(program);
        self.repo.confine(&mut command);
        command.current_dir(self.repo.dir()).stdin(File::open(own.join("input.json"))?);
        command.env("PATH", path_with_siblings()?).env("ADL_CONFIG_DIR", own.join("config"));
        command.env("ADL_STATE_DIR", own.join("state")).env("ADL_FORGE", "local");
        command.envs(self.no_sandbox.then_some(("ADL_SANDBOX", "off")));
        Ok(command)
    }

    fn replay(&self, script: &mut Command, replies: &[Reply]) -> Result<()> {
        let folder = subfolder(self.folder, "replies")?;
        for (index, reply) in replies.iter().enumerate() {
            fs::write(folder.join(format!("{index:06}")), &reply.text)?;
        }
        for task in Task::all() {
            script.env(format!("AI_PROVIDER_{task}").to_uppercase(), "command");
        }
        script.env("ADL_LLM_COMMAND", REPLAY).env("ADL_EVAL_REPLIES", folder);
        Ok(())
    }

    fn hidden_test(&self, test: &str, commit: &str) -> Result<Evidence> {
        let checks = json!({"checks": {"hidden": {"command": test}}}).to_string();
        let config = Config::of_files([(ReviewEvidence::NAME, checks.as_str())]);
        let mut dossier = Dossier::default();
        dossier.set(&Range { head: commit.to_owned(), ..Range::default() });
        let mut command = self.command("check-run", &config, &dossier)?;
        command.env("ADL_CLONE_DIR", self.folder.join("clones"));
        finish(command)?.get()?.context("check-run could not run the hidden test")
    }
}

/// A provider command such as `./ask.sh` is meant from where the user stands.
pub fn keep_provider_folder(script: &mut Command) -> Result<()> {
    if let Some(own) = adl_host::variable("ADL_LLM_COMMAND") {
        script.env("ADL_LLM_COMMAND", format!("cd \"$ADL_EVAL_FROM\" || exit\n{own}"));
        script.env("ADL_EVAL_FROM", std::env::current_dir()?);
    }
    Ok(())
}

fn finish(mut command: Command) -> Result<Dossier> {
    command.env("ADL_LOG", "text").stdout(Stdio::piped()).stderr(Stdio::piped());
    let (child, _watch) = interrupt::spawn(&mut command)?;
    let output = child.wait_with_output()?;
    interrupt::check()?;
    let said = String::from_utf8_lossy(&output.stderr);
    Dossier::parse(&output.stdout).ok().with_context(|| format!("a tool died: {}", said.trim()))
}

fn subfolder(parent: &Path, name: &str) -> Result<PathBuf> {
    let folder = parent.join(name);
    fs::create_dir(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}
