//! One run of one script: its id, its trace, and the dossier that it leaves.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use adl_dossier::{
    Again, Dossier, Guardrails, Kept, Plan, Stage, Stop, StopCode, StopKind, Verdict,
};
use adl_host::Event;
use anyhow::{Context, Result};

use crate::launcher::{Launcher, NO_BASH};
use crate::progress::Progress;
use crate::{Exit, files, interrupt};

/// How many runs stay on disk.
const KEPT_RUNS: usize = 200;
const CHECKPOINTS: &str = "checkpoints.jsonl";

pub struct StageRun<'a> {
    launcher: &'a Launcher,
    script: &'a str,
    /// What the progress line calls it.
    label: String,
    id: String,
    stage: Option<Stage>,
    variables: Vec<(&'static str, String)>,
}

/// What a script left, whether or not it lived.
pub struct Ended {
    pub dossier: Dossier,
    /// The dossier is the last checkpoint, with a `stop` added that tells of the death.
    pub died: bool,
}

impl Ended {
    /// For a script with no thread to tell. The cause of its death is on stderr already.
    pub fn into_living(self) -> Result<Dossier> {
        if self.died { Err(crate::Reported.into()) } else { Ok(self.dossier) }
    }
}

impl<'a> StageRun<'a> {
    pub fn new(launcher: &'a Launcher, script: &'a str, label: impl Into<String>) -> Self {
        let time = adl_host::now().strftime("%Y%m%d-%H%M%S");
        let id = format!("{time}-{:06x}", fastrand::u32(..1 << 24));
        Self { launcher, script, label: label.into(), id, stage: None, variables: Vec::new() }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.variables.push((name, value.to_string()));
        self
    }

    pub fn of_stage(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }.with("ADL_STAGE", stage)
    }

    /// The jobs of a workflow run, and its reruns, share one id so that they count once.
    pub fn in_workflow_run(mut self) -> Self {
        let shared = adl_host::workflow_run_id().filter(|_| adl_host::in_workflow());
        self.id = shared.unwrap_or(self.id);
        self
    }

    /// Runs a whole stage on an item. If a tool dies on the way, the thread is still told.
    pub fn run_on(&self, item: u64) -> Result<Dossier> {
        let mut command = self.command(&[item.to_string()], None)?;
        if !self.launcher.options.dry_run {
            // A script outlives an `adl` that is killed, so it has to hold the lock too. As its
            // stdin, the lock reaches no check and so no daemon that a check leaves behind.
            command.stdin(self.launcher.locks.take(item)?);
        }
        self.report_death(item, self.run_and_save(command, None)?)
    }

    /// Publishes the last checkpoint of a script that died after its start was recorded.
    pub fn report_death(&self, item: u64, ended: Ended) -> Result<Dossier> {
        if ended.died && ended.dossier.has::<Plan>() {
            return Ok(self
                .run(&[item.to_string(), "publish".into()], Some(&ended.dossier))?
                .dossier);
        }
        ended.into_living()
    }

    /// Runs the script and saves its dossier.
    pub fn run(&self, args: &[String], input: Option<&Dossier>) -> Result<Ended> {
        self.run_and_save(self.command(args, input)?, input)
    }

    fn run_and_save(&self, mut command: Command, input: Option<&Dossier>) -> Result<Ended> {
        let folder = self.folder();
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        command.env("ADL_TRACE", self.start_trace(&folder)?);
        let ended = self.finish(command, input)?;
        // The result has been paid for, so it is told even if it cannot be kept.
        let json = crate::redacted_json(&ended.dossier)?;
        if let Err(error) = files::replace(&folder.join(files::DOSSIER), &json) {
            Event::warn("not_saved", format!("this run is not saved: {error:#}")).emit();
        }
        forget_old_runs(&self.launcher.state_dir.join("runs"));
        interrupt::check()?;
        Ok(ended)
    }

    /// Runs a script that only reads, and so is not worth saving.
    pub fn read(&self, args: &[String]) -> Result<Dossier> {
        let ended = self.finish(self.command(args, None)?, None)?;
        interrupt::check()?;
        Ok(ended.dossier)
    }

    /// After a refusal or a failure, says where to find out more. One that ends with the command
    /// that accepts its patch needs nothing after that.
    pub fn point_to_dossier(&self, dossier: &Dossier) -> Result<()> {
        let is_news = dossier.get::<Stop>()?.is_some_and(|stop| stop.kind != StopKind::Skipped);
        let path = self.folder().join(files::DOSSIER);
        if is_news && !dossier.has::<Kept>() && !self.launcher.options.json && path.exists() {
            let here = std::env::current_dir().unwrap_or_default();
            let path = path.strip_prefix(here).unwrap_or(&path);
            crate::tell(format!("The whole story: adl explain {}", path.display()));
        }
        Ok(())
    }

    fn start_trace(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join("trace.jsonl");
        if !path.exists() {
            let (run_id, stage) =
                (Some(self.id.clone()), self.stage.map(|stage| stage.to_string()));
            let start = Event { run_id, stage, ..Event::info("start") };
            fs::write(&path, crate::redacted_json(&start)?).context("cannot start the trace")?;
            start.emit();
        }
        Ok(path)
    }

    fn folder(&self) -> PathBuf {
        self.launcher.state_dir.join("runs").join(&self.id)
    }

    fn command(&self, args: &[String], input: Option<&Dossier>) -> Result<Command> {
        let mut command = self.launcher.script(self.script)?;
        command.args(args).stdout(Stdio::piped());
        // Only a person's own request lifts a brake, so it is never inherited.
        command.env_remove("ADL_ASKED_BY").env_remove("ADL_DISPATCH");
        command.env("ADL_RUN_ID", &self.id);
        command.env("ADL_CHECKPOINT", self.launcher.temporary(CHECKPOINTS));
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        // In Actions the tools write the log themselves, annotations included.
        if !adl_host::in_workflow() {
            command.env("ADL_LOG", "json").stderr(Stdio::piped());
        }
        if let Some(input) = input {
            command.stdin(self.launcher.as_input(input)?);
        }
        Ok(command)
    }

    fn finish(&self, mut command: Command, input: Option<&Dossier>) -> Result<Ended> {
        interrupt::check()?;
        self.launcher.write_temporary(CHECKPOINTS, "")?;
        let (mut child, _watch) = interrupt::spawn(&mut command).context(NO_BASH)?;
        let (stderr, progress) = (child.stderr.take(), Progress::new(&self.label));
        let follower = std::thread::spawn(move || progress.follow(stderr?));
        let output = child.wait_with_output()?;
        let failure = follower.join().unwrap_or_default();
        match Dossier::parse(&output.stdout) {
            Ok(dossier) => Ok(Ended { dossier, died: false }),
            Err(_) => {
                Ok(Ended { dossier: self.remains(input, failure, output.status)?, died: true })
            }
        }
    }

    fn remains(
        &self,
        input: Option<&Dossier>,
        failure: Option<String>,
        status: ExitStatus,
    ) -> Result<Dossier> {
        let checkpoints = fs::read(self.launcher.temporary(CHECKPOINTS))?;
        let mut lines = checkpoints.rsplit(|&byte| byte == b'\n');
        let last = lines.find_map(|line| Dossier::parse(line).ok());
        let mut dossier = last.or_else(|| input.cloned()).unwrap_or_default();
        let reason = failure.unwrap_or_else(|| {
            let reason = format!("a tool of {}.sh died without a result ({status})", self.script);
            if interrupt::check().is_ok() {
                Event::error("died", &reason).emit();
            }
            reason
        });
        dossier.remove::<Again>();
        dossier.set(&Stop::new(StopKind::Error, StopCode::Failed, reason));
        Ok(dossier)
    }
}

/// The exit status that tells how a single stage ended.
pub fn exit_of(dossier: &Dossier) -> Result<Exit> {
    let passed = match dossier.get::<Verdict>()? {
        Some(verdict) => verdict.passed,
        None => dossier.get::<Guardrails>()?.is_none_or(|guardrails| guardrails.passed),
    };
    Ok(match dossier.get::<Stop>()?.map(|stop| stop.kind) {
        Some(StopKind::Error) => Exit::Failed,
        Some(StopKind::Refused) => Exit::No,
        None if !passed || dossier.has::<Again>() => Exit::No,
        _ => Exit::Fine,
    })
}

/// Ids start with their time. Tidying that fails costs only disk space.
fn forget_old_runs(runs: &Path) {
    let entries = fs::read_dir(runs).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).collect();
    folders.sort();
    for old in folders.iter().rev().skip(KEPT_RUNS) {
        let _ = fs::remove_dir_all(old);
    }
}
