//! A task is one kind of model call, with its prompt, its reply schema and its model settings.
//!
//! A new one needs a variant here, templates in `prompts/`, an arm in `prompt-fit` and a contract
//! in `verdict-gate`. A script then runs it with `ask TASK`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use crate::{
    Coverage, Dossier, Malformed, Plan, Prompt, Refusal, Reply, Stage, is_default, section,
};

keywords! {
    #[derive(Default)]
    #[strum(ascii_case_insensitive)]
    pub enum Task {
        #[strum(to_string = "validation", serialize = "validate")]
        Validation,
        #[strum(to_string = "generation", serialize = "generate")]
        Generation,
        #[default]
        Review,
        /// Opens a fix round after a growth breach.
        Audit,
        #[serde(alias = "fix")]
        #[strum(to_string = "autofix", serialize = "fix")]
        Autofix,
        Conflicts,
        /// Reads whether a trusted person asked for a change that a gate refused.
        Permission,
    }
}

impl Task {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::iter()
    }

    /// The first stage that runs it.
    pub fn stage(self) -> Stage {
        match self {
            Self::Validation => Stage::Validation,
            Self::Generation | Self::Permission => Stage::Generation,
            Self::Review => Stage::Review,
            Self::Audit | Self::Autofix => Stage::Autofix,
            Self::Conflicts => Stage::Conflicts,
        }
    }

    /// The task whose provider this one takes unless it has its own.
    pub fn provider_from(self) -> Option<Self> {
        match self {
            // The audit opens a fix round, so it goes where that round's code may go.
            Self::Audit => Some(Self::Autofix),
            _ => self.settings_from(),
        }
    }

    /// The task whose keys in `models.yaml` this one takes unless it has its own.
    pub fn settings_from(self) -> Option<Self> {
        (self.is_extra() && self != Self::Audit).then_some(Self::Review)
    }

    /// Whether the stage goes on when this task gets no answer. Its gate then keeps to what stood.
    pub fn may_go_unanswered(self) -> bool {
        self.is_extra() && self != Self::Audit
    }

    pub fn writes_patch(self) -> bool {
        matches!(self, Self::Generation | Self::Autofix)
    }

    /// Whether a stage runs it beside its main task.
    pub fn is_extra(self) -> bool {
        self.stage().task() != self
    }
}

/// What one task sent and got back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Exchange {
    pub prompts: Vec<Prompt>,
    #[serde(skip_serializing_if = "is_default")]
    pub coverage: Option<Coverage>,
    #[serde(skip_serializing_if = "is_default")]
    pub replies: Vec<Reply>,
    /// Why there is no reply, for a task that may go unanswered.
    #[serde(skip_serializing_if = "is_default")]
    pub failure: Option<String>,
}

/// The exchanges of the tasks that a stage runs beside its main one.
pub type Exchanges = BTreeMap<Task, Exchange>;
section!("tasks", Exchanges);

impl Dossier {
    /// Whether the run needs this task now. Its tools stay in the pipe and are idle otherwise.
    pub fn needs(&self, task: Task) -> Result<bool, Malformed> {
        Ok(match task {
            Task::Audit => self.get::<Plan>()?.is_none_or(|plan| plan.audit),
            Task::Permission => self.has::<Refusal>(),
            Task::Generation | Task::Autofix => !self.get_or_default::<Plan>()?.resumed,
            _ => true,
        })
    }

    /// A stage's main task, and any task that is run alone, has the top-level `prompts`,
    /// `coverage` and `replies`. The others have theirs under `tasks`.
    pub fn exchange(&self, task: Task) -> Result<Exchange, Malformed> {
        if let Some(exchange) = self.get_or_default::<Exchanges>()?.remove(&task) {
            return Ok(exchange);
        }
        let prompts: Vec<Prompt> = self.get_or_default()?;
        let is_anothers = |prompt: &Prompt| prompt.task.is_some_and(|own| own != task);
        if task.is_extra() && prompts.iter().any(is_anothers) {
            return Ok(Exchange::default());
        }
        Ok(Exchange {
            prompts,
            coverage: self.get()?,
            replies: self.get_or_default()?,
            failure: None,
        })
    }

    /// Earlier replies stay, so that a prompt which has not changed is not paid for again.
    pub fn set_prompts(
        &mut self,
        task: Task,
        prompts: Vec<Prompt>,
        coverage: Option<Coverage>,
    ) -> Result<(), Malformed> {
        if self.keeps_apart(task) {
            return self.change_exchange(task, |exchange| {
                (exchange.prompts, exchange.coverage, exchange.failure) = (prompts, coverage, None);
            });
        }
        self.set(&prompts);
        coverage.iter().for_each(|coverage| self.set(coverage));
        Ok(())
    }

    pub fn set_replies(&mut self, task: Task, replies: Vec<Reply>) -> Result<(), Malformed> {
        if self.get_or_default::<Exchanges>()?.contains_key(&task) {
            return self.change_exchange(task, |exchange| exchange.replies = replies);
        }
        match replies.is_empty() {
            true => self.remove::<Vec<Reply>>(),
            false => self.set(&replies),
        }
        Ok(())
    }

    pub fn set_unanswered(&mut self, task: Task, why: String) -> Result<(), Malformed> {
        self.change_exchange(task, |exchange| exchange.failure = Some(why))
    }

    /// The task under `tasks` that has a prompt still to be sent.
    pub fn waiting_task(&self) -> Result<Option<Task>, Malformed> {
        let waits = |Exchange { prompts, replies, failure, .. }: &Exchange| {
            let has_reply = |prompt: &Prompt| replies.iter().any(|reply| reply.prompt == prompt.id);
            failure.is_none() && !prompts.iter().all(has_reply)
        };
        let exchanges: Exchanges = self.get_or_default()?;
        Ok(exchanges.into_iter().find(|(_, exchange)| waits(exchange)).map(|(task, _)| task))
    }

    fn keeps_apart(&self, task: Task) -> bool {
        task.is_extra() && self.has::<Plan>()
    }

    fn change_exchange(
        &mut self,
        task: Task,
        change: impl FnOnce(&mut Exchange),
    ) -> Result<(), Malformed> {
        let mut exchanges: Exchanges = self.get_or_default()?;
        change(exchanges.entry(task).or_default());
        self.set(&exchanges);
        Ok(())
    }
}
