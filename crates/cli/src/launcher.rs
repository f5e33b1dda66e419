//! The checked config and the environment in which every tool and script of one command runs.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use adl_config::Config;
use adl_dossier::{Dossier, Stop, StopKind};
use adl_git::Repo;
use adl_host::{Event, variable};
use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::lock::Locks;
use crate::{Exit, ForgeKind, Options, Reported, embedded};

pub const NO_BASH: &str = "cannot start bash; install it and put it on PATH";

pub struct Launcher {
    pub repo: Repo,
    pub config: Config,
    pub options: Options,
    pub state_dir: PathBuf,
    pub locks: Locks,
    /// Holds the scripts and the config snapshot.
    folder: TempDir,
    variables: Vec<(&'static str, OsString)>,
}

impl Launcher {
    /// For the repository around the working directory.
    pub fn open(options: &Options) -> Result<Self> {
        let options =
            Options { forge: Some(adl_host::chosen_forge(options.forge)?), ..options.clone() };
        let repo = Repo::here();
        let top =
            repo.top_level().map_err(|error| match adl_git::is_outside_repository(&error) {
                true => {
                    anyhow::anyhow!("this is not a git repository\n  help: `adl demo` needs none")
                }
                false => error,
            })?;
        let (state_dir, config, repo) = (repo.state_dir()?, Config::open(&repo)?, Repo::at(top));
        warn_of_unused_config(&repo, &config);
        // A mistake in any file is reported now, before anything is posted or paid for.
        config.check()?;

        let folder = embedded::temporary_folder("adl-")?;
        let config_dir = folder.path().join("config");
        config.export(&config_dir)?;
        let state_dir = std::path::absolute(state_dir)?;

        let mut variables = vec![
            ("PATH", path_with_siblings()?),
            ("ADL_CONFIG_DIR", config_dir.into()),
            ("ADL_STATE_DIR", state_dir.clone().into()),
        ];
        let flags = [
            ("ADL_FORGE", "local", options.forge == Some(ForgeKind::Local)),
            ("ADL_FORGE", "github", options.forge == Some(ForgeKind::Github)),
            ("ADL_DRY_RUN", "1", options.dry_run),
            ("ADL_RUN_CHECKS", "1", options.run_checks),
            ("ADL_FRESH", "1", options.fresh),
            ("ADL_SANDBOX", "off", options.no_sandbox),
        ];
        let given = flags.into_iter().filter(|(.., given)| *given);
        variables.extend(given.map(|(name, value, _)| (name, value.into())));
        let locks = Locks::under(&state_dir);
        Ok(Self { repo, config, options, state_dir, folder, variables, locks })
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command.current_dir(self.repo.dir()).stdin(Stdio::null());
        command
    }

    pub fn script(&self, name: &str) -> Result<Command> {
        let mut command = self.command("bash");
        command.arg(embedded::script(name, self.folder.path())?);
        Ok(command)
    }

    /// A path that is removed when the command ends.
    pub fn temporary(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write_temporary(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.temporary(name);
        fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// How a tool that spoke to the user itself has ended.
    pub fn exit_of(tool: &str, status: io::Result<ExitStatus>) -> Result<Exit> {
        let status = status.with_context(|| missing(tool))?;
        Ok(match status.code() {
            Some(0) => Exit::Fine,
            Some(1) => Exit::No,
            Some(2) => Exit::Failed,
            _ => bail!("{tool} died: {status}"),
        })
    }

    /// What a tool prints. One that prints nothing and fails has told why on stderr.
    pub fn capture<S: AsRef<OsStr>>(
        &self,
        tool: &str,
        args: &[S],
        dossier: Option<&Dossier>,
    ) -> Result<Vec<u8>> {
        let mut command = self.tool(tool, args, dossier)?;
        let output = command.stderr(Stdio::inherit()).output().with_context(|| missing(tool))?;
        if output.stdout.is_empty() && !output.status.success() {
            Self::exit_of(tool, Ok(output.status))?;
            return Err(Reported.into());
        }
        Ok(output.stdout)
    }

    /// Prints a dossier in one of `report-render`'s formats, or whole with `--json`.
    pub fn render(&self, format: &str, dossier: &Dossier) -> Result<()> {
        if self.options.json {
            return crate::print_json(dossier);
        }
        let status = self.tool("report-render", &["--format", format], Some(dossier))?.status();
        // Unless the text could not be written, the status only repeats what the dossier says.
        let had_failed = dossier.get::<Stop>()?.is_some_and(|stop| stop.kind == StopKind::Error);
        match Self::exit_of("report-render", status)? {
            Exit::Failed if !had_failed => Err(Reported.into()),
            _ => Ok(()),
        }
    }

    pub fn on_github(&self) -> bool {
        self.options.forge == Some(ForgeKind::Github)
    }

    fn tool<S: AsRef<OsStr>>(
        &self,
        tool: &str,
        args: &[S],
        dossier: Option<&Dossier>,
    ) -> Result<Command> {
        let mut command = self.command(tool);
        command.args(args);
        if let Some(dossier) = dossier {
            command.stdin(self.as_input(dossier)?);
        }
        Ok(command)
    }

    /// A dossier as a child's stdin. A file, unlike a pipe, needs no thread to feed it.
    pub fn as_input(&self, dossier: &Dossier) -> Result<File> {
        Ok(File::open(self.write_temporary("input.json", serde_json::to_vec(dossier)?)?)?)
    }
}

fn missing(tool: &str) -> String {
    format!("cannot start {tool}, which is installed beside adl; install adl again")
}

/// The tools that were built with this `adl` come first, wherever a link to it lies.
pub fn path_with_siblings() -> Result<OsString> {
    let program = std::env::current_exe().and_then(fs::canonicalize);
    let program = program.context("cannot find the adl program's own folder")?;
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let siblings = program.parent().map(Path::to_owned);
    Ok(std::env::join_paths(siblings.into_iter().chain(std::env::split_paths(&inherited)))?)
}

/// An edit that has no effect is a trap, so it is pointed out.
fn warn_of_unused_config(repo: &Repo, used: &Config) {
    let name = adl_config::directory_in_repository();
    let folder = repo.dir().join(&name);
    if variable("ADL_CONFIG_DIR").is_some() || !folder.is_dir() {
        return;
    }
    // Git may check text out with other line ends than it stores.
    let lines = |config: &Config| -> Vec<(String, String)> {
        config.files().iter().map(|(name, text)| (name.clone(), text.replace('\r', ""))).collect()
    };
    if Config::of_folder(&folder).map_or(true, |own| lines(&own) != lines(used)) {
        let message = format!(
            "{name}/ differs from the default branch's copy, which is the one in use\n  \
             help: commit it there, or try it with ADL_CONFIG_DIR={}",
            folder.display()
        );
        Event::warn("config_differs", message).emit();
    }
}
