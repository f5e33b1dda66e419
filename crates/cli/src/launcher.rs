//! The checked config and the environment in which every tool and script of one command runs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, TryLockError};
use std::io;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use adl_config::Config;
use adl_dossier::Dossier;
use adl_events::{Event, variable};
use adl_git::Repo;
use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::{Exit, Forge, Options, embedded};

pub struct Launcher {
    pub repo: Repo,
    pub config: Config,
    pub options: Options,
    pub state_dir: PathBuf,
    /// Holds the scripts and the config snapshot.
    folder: TempDir,
    variables: Vec<(&'static str, OsString)>,
    locks: RefCell<BTreeMap<u64, File>>,
}

impl Launcher {
    /// For the repository around the working directory.
    pub fn open(options: &Options) -> Result<Self> {
        let repo = Repo::here();
        // Each waits on a git process of its own.
        let (top, state_dir, config) = std::thread::scope(|scope| {
            let threads = [scope.spawn(|| repo.top_level()), scope.spawn(|| repo.state_dir())];
            let config = Config::open(&repo);
            let [top, state_dir] =
                threads.map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
            (top, state_dir, config)
        });
        let top = top.map_err(|error| match adl_git::is_outside_repository(&error) {
            true => {
                anyhow::anyhow!("this is not a git repository\n  help: `adl demo` needs none")
            }
            false => error,
        })?;
        let (repo, config) = (Repo::at(top), config?);
        // A mistake in any file is reported now, before anything is posted or paid for.
        config.settings()?;
        warn_of_unused_config(&repo, &config);

        let folder = tempfile::Builder::new().prefix("adl-").tempdir();
        let folder = folder.context("cannot make a temporary folder")?;
        embedded::unpack(embedded::SCRIPTS, folder.path())?;
        let config_dir = std::path::absolute(folder.path().join("config"))?;
        config.export(&config_dir)?;
        let state_dir = std::path::absolute(state_dir?)?;

        let mut variables = vec![
            ("PATH", path_with_siblings()?),
            ("ADL_CONFIG_DIR", config_dir.into()),
            ("ADL_STATE_DIR", state_dir.clone().into()),
        ];
        let flags = [
            ("ADL_FORGE", "local", options.forge == Some(Forge::Local)),
            ("ADL_FORGE", "github", options.forge == Some(Forge::Github)),
            ("ADL_DRY_RUN", "1", options.dry_run),
            ("ADL_RUN_CHECKS", "1", options.run_checks),
        ];
        let given = flags.into_iter().filter(|(.., given)| *given);
        variables.extend(given.map(|(name, value, _)| (name, value.into())));
        let (options, locks) = (options.clone(), RefCell::default());
        Ok(Self { repo, config, options, state_dir, folder, variables, locks })
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command.current_dir(self.repo.dir()).stdin(Stdio::null());
        command
    }

    pub fn script(&self, name: &str) -> Command {
        let mut command = self.command("bash");
        command.arg(self.temporary(&format!("{name}.sh")));
        command
    }

    /// A path that is removed when the command ends.
    pub fn temporary(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::path::absolute(&path).unwrap_or(path)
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
            return Err(crate::Reported.into());
        }
        Ok(output.stdout)
    }

    /// Prints a dossier in one of `report-render`'s formats, or whole with `--json`.
    pub fn render(&self, format: &str, dossier: &Dossier) -> Result<()> {
        if self.options.json {
            return crate::print_json(dossier);
        }
        // Its status repeats what the dossier says, which the caller reads for itself.
        let status = self.tool("report-render", &["--format", format], Some(dossier))?.status();
        Self::exit_of("report-render", status).map(drop)
    }

    /// Keeps other `adl` processes off this item until the command ends.
    pub fn lock(&self, item: u64) -> Result<()> {
        let mut locks = self.locks.borrow_mut();
        if self.options.dry_run || locks.contains_key(&item) {
            return Ok(());
        }
        let folder = self.state_dir.join("locks");
        let file = fs::create_dir_all(&folder)
            .and_then(|()| File::create(folder.join(format!("item-{item}"))))
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        match file.try_lock() {
            Ok(()) => locks.insert(item, file),
            Err(TryLockError::WouldBlock) => bail!(
                "another adl is working on #{item}\n  help: wait for it, or end it with Ctrl-C"
            ),
            Err(TryLockError::Error(error)) => return Err(error).context("cannot lock the item"),
        };
        Ok(())
    }

    pub fn on_github(&self) -> bool {
        self.options.forge.map_or_else(adl_events::in_actions, |forge| forge == Forge::Github)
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
        let path = self.temporary("input.json");
        fs::write(&path, serde_json::to_vec(dossier)?).context("cannot write a temporary file")?;
        Ok(File::open(path)?)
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
