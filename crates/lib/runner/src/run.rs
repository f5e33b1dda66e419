//! One tool's view of one run: the dossier, the repository, the config and the ways to halt.

use std::cell::OnceCell;
use std::io::Read;
use std::path::Path;

use adl_config::{Config, ConfigFile};
use adl_dossier::{Again, AgainReason, Dossier, Stop, StopCode, StopKind};
use adl_git::Repo;
use adl_host::Event;
use anyhow::Result;

use crate::{Gate, read_file, unreadable};

/// How often each reason may ask for another pass in one run.
const ALLOWANCE: usize = 1;

pub struct Run {
    pub dossier: Dossier,
    /// What was on stdin, when it was not a dossier or a diff.
    pub text: Option<Vec<u8>>,
    /// The diff on stdin, under [`crate::Input::DossierOrStream`].
    pub stream: Option<Box<dyn Read + Send>>,
    pub repo: Repo,
    config: OnceCell<Config>,
    pub(crate) printed: Option<String>,
}

impl Default for Run {
    fn default() -> Self {
        Self::of(Dossier::default(), None)
    }
}

impl Run {
    pub fn of(dossier: Dossier, text: Option<Vec<u8>>) -> Self {
        Self {
            dossier,
            text,
            stream: None,
            repo: Repo::here(),
            config: OnceCell::new(),
            printed: None,
        }
    }

    /// Read on first use, since it may cost a git process.
    pub fn config(&self) -> Result<&Config> {
        if let Some(config) = self.config.get() {
            return Ok(config);
        }
        let config = Config::open(&self.repo).map_err(unreadable)?;
        Ok(self.config.get_or_init(|| config))
    }

    pub fn load<T: ConfigFile>(&self) -> Result<T> {
        self.config()?.load().map_err(unreadable)
    }

    /// The text of `--prompt FILE` or `--reply FILE`. See [`crate::Input::with_text_from`].
    pub fn text_of(&mut self, file: &Path) -> Result<String> {
        Ok(adl_text::decode_lossy(&self.bytes_of(file)?).into_owned())
    }

    pub fn bytes_of(&mut self, file: &Path) -> Result<Vec<u8>> {
        match self.text.take() {
            Some(bytes) => Ok(bytes),
            None if file == Path::new("-") => Ok(Vec::new()),
            None => read_file(file),
        }
    }

    /// Puts this text on stdout in place of the dossier.
    pub fn print(&mut self, text: String) {
        self.printed = Some(text);
    }

    pub fn stop(&mut self, stop: Stop) {
        Event::info("stop").with("kind", stop.kind).with("code", stop.code).emit();
        self.dossier.remove::<Again>();
        self.dossier.set(&Stop { tool: adl_host::program().to_owned(), ..stop });
    }

    /// There is nothing to do, or not now.
    pub fn skip(&mut self, code: StopCode, reason: impl Into<String>) -> Gate {
        self.stop(Stop::new(StopKind::Skipped, code, reason));
        Gate::Passed
    }

    /// A gate says no, and another pass would not help.
    pub fn refuse(&mut self, code: StopCode, reason: impl Into<String>) -> Gate {
        self.stop(Stop::new(StopKind::Refused, code, reason));
        Gate::Refused
    }

    /// A tool or a service failed. Returning the error does the same with the general code.
    pub fn fail(&mut self, code: StopCode, error: &anyhow::Error) {
        crate::report(error);
        self.stop(Stop::new(StopKind::Error, code, format!("{error:#}")));
    }

    pub fn may_ask_again(&self, reason: AgainReason) -> Result<bool> {
        let mut used = 0;
        for pass in self.dossier.get_or_default::<Vec<Dossier>>()? {
            used += usize::from(pass.get::<Again>()?.is_some_and(|again| again.reason == reason));
        }
        Ok(used < ALLOWANCE)
    }

    /// A gate says no: asks for another pass while the reason's allowance lasts, else refuses.
    pub fn again(
        &mut self,
        reason: AgainReason,
        feedback: String,
        files: Vec<String>,
    ) -> Result<Gate> {
        if !self.may_ask_again(reason)? {
            return Ok(self.refuse(reason.stop_code(), feedback));
        }
        Event::info("again").with("reason", reason).emit();
        self.dossier.set(&Again { reason, feedback, files });
        Ok(Gate::Refused)
    }
}
