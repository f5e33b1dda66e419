//! One tool's view of one run: the dossier, the repository, the config and the ways to halt.

use std::cell::OnceCell;
use std::io::Read;
use std::path::Path;

use adl_config::{Config, ConfigFile, Loop};
use adl_dossier::{Again, AgainReason, Dossier, Prompt, Stop, StopCode, StopKind};
use adl_git::Repo;
use adl_host::Event;
use anyhow::Result;

use crate::{Gate, read_file, unreadable};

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

    /// Look-ups may go on until the last turn. Repairs are rationed too.
    pub fn may_ask_again(&self, reason: AgainReason) -> Result<bool> {
        let mut earlier = Vec::new();
        for pass in self.dossier.passes()? {
            earlier.extend(pass.get::<Again>()?.map(|again| again.reason));
        }
        let in_a_row = earlier.iter().rev().take_while(|it| **it == reason).count();
        let is_within_ration = match reason {
            AgainReason::MoreFiles => true,
            // A slip says little of the next reply, so a long conversation may have several.
            AgainReason::BrokenReply => in_a_row < 1,
            AgainReason::MissedEdit => in_a_row < 2,
            AgainReason::Guardrail | AgainReason::RedChecks => !earlier.contains(&reason),
        };
        let was_last = self.dossier.get_or_default::<Vec<Prompt>>()?.iter().any(|it| it.last);
        let has_turns =
            earlier.is_empty() || earlier.len() + 1 < self.load::<Loop>()?.caps.turns as usize;
        Ok(is_within_ration && has_turns && !was_last)
    }

    /// A gate says no: asks for another pass while the reason's ration lasts, else refuses.
    pub fn again(
        &mut self,
        reason: AgainReason,
        feedback: String,
        files: Vec<String>,
    ) -> Result<Gate> {
        self.ask_for(Again { files, ..Again::new(reason, feedback) })
    }

    pub fn ask_for(&mut self, again: Again) -> Result<Gate> {
        if !self.may_ask_again(again.reason)? {
            return Ok(self.refuse(again.reason.stop_code(), again.feedback));
        }
        Event::info("again").with("reason", again.reason).emit();
        self.dossier.set(&again);
        Ok(Gate::Refused)
    }
}
