//! What an item needs next, as a pure decision. `round-plan` asks before a stage, and
//! `round-close` asks again of the thread as it will stand afterwards.

mod brakes;
mod feedback;
mod work;

use adl_config::{Config, Labels, Loop, ReviewEvidence};
use adl_dossier::{
    Daily, Dossier, Growth, Item, ItemStatus, Next, Pull, Range, Stage, Standing, State, StopCode,
    Timestamp, Verb,
};
use anyhow::Result;

pub use feedback::Selection;

/// Everything that the decision may look at.
#[derive(Clone)]
pub struct Facts {
    pub item: Item,
    pub range: Range,
    pub state: State,
    pub over_budget: bool,
    pub daily: Option<Daily>,
    pub config: Loop,
    pub labels: Labels,
    /// The repository's own checks that a review takes as its evidence.
    pub awaited_checks: Vec<String>,
    /// Whether any check is configured that the loop runs itself.
    pub has_checks: bool,
    pub now: Timestamp,
}

/// Why no stage runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Halt {
    pub standing: Standing,
    pub code: StopCode,
    pub reason: String,
}

impl Halt {
    fn person(code: StopCode, reason: impl Into<String>) -> Self {
        Self { standing: Standing::Person, code, reason: reason.into() }
    }

    fn wait(code: StopCode, reason: impl Into<String>) -> Self {
        Self { standing: Standing::Waiting, ..Self::person(code, reason) }
    }

    fn done(code: StopCode, reason: impl Into<String>) -> Self {
        Self { standing: Standing::Approved, ..Self::person(code, reason) }
    }
}

impl Facts {
    pub fn of(dossier: &Dossier, config: &Config, now: Timestamp) -> Result<Self> {
        let evidence: ReviewEvidence = config.load()?;
        Ok(Self {
            item: dossier.require("forge-call read")?,
            range: dossier.get_or_default()?,
            state: dossier.require("marker-parse")?,
            over_budget: dossier
                .get::<Growth>()?
                .is_some_and(|growth| growth.measured && growth.over_budget),
            daily: dossier.get()?,
            config: config.load()?,
            labels: config.load()?,
            has_checks: !evidence.checks.is_empty(),
            awaited_checks: evidence.ci_checks,
            now,
        })
    }

    /// The stage to run now. `asked` is the stage that a person started by hand, if one did.
    /// Brakes come in this order: stop command, lifetime cap, park, breaker, round cap.
    pub fn decide(&self, asked: Option<Stage>) -> Result<Stage, Halt> {
        self.is_in_reach()?;
        if self.state.stopped {
            return Err(Halt::person(StopCode::Stopped, "`/adl stop` holds"));
        }
        let wanted = self.wanted_work(asked);
        if wanted.is_ok() {
            self.lifetime_cap()?;
        }
        if self.state.parked {
            return Err(Halt::person(
                StopCode::Parked,
                "the growth audit's question has no answer yet",
            ));
        }
        let handoff = self.state.handoff.as_ref().filter(|handoff| !handoff.code.is_cap());
        let is_started_by_hand = asked.is_some() && wanted.as_ref().ok() == asked.as_ref();
        if let Some(handoff) = handoff.filter(|_| !is_started_by_hand) {
            return Err(Halt::person(
                handoff.code,
                "it was handed to a person, and the thread says why",
            ));
        }
        let stage = wanted?;
        self.stage_caps(stage, asked == Some(stage))?;
        self.quotas()?;
        self.evidence_is_in(stage)?;
        Ok(stage)
    }

    /// Whether the loop may touch the item at all. Commands are answered only then.
    pub fn is_in_reach(&self) -> Result<(), Halt> {
        match self.item.status {
            ItemStatus::Merged => Err(Halt::done(StopCode::Closed, "it is merged")),
            ItemStatus::Closed => Err(Halt::person(StopCode::Closed, "it is closed")),
            ItemStatus::Open if self.item.has_label(&self.labels.autofix.skip.name) => {
                let label = &self.labels.autofix.skip.name;
                Err(Halt::person(StopCode::SkipLabel, format!("it has the label {label}")))
            }
            ItemStatus::Open => Ok(()),
        }
    }

    /// Whether a run that is under way may go on. Here a command counts before it is answered.
    pub fn may_go_on(&self) -> Result<(), Halt> {
        self.is_in_reach()?;
        let verbs = || self.state.commands.iter().map(|command| command.verb);
        let last = verbs().rfind(|verb| *verb != Verb::Help && *verb != Verb::Release);
        if last.map_or(self.state.stopped, |verb| verb == Verb::Stop) {
            return Err(Halt::person(StopCode::Stopped, "`/adl stop` was given during the run"));
        }
        match verbs().rfind(|verb| matches!(verb, Verb::Release | Verb::Takeover | Verb::Fix)) {
            Some(Verb::Release) if !self.is_own_branch() => {
                Err(Halt::person(StopCode::Stopped, "the takeover was ended during the run"))
            }
            _ => Ok(()),
        }
    }

    pub fn next(&self) -> Next {
        let number = self.item.number;
        if self.is_in_reach().is_ok() {
            // Any stage answers commands, so the cheapest one that fits is named.
            if !self.state.commands.is_empty() {
                return Next::run(
                    if self.item.pull.is_some() { Stage::Autofix } else { Stage::Validation },
                    number,
                );
            }
            if let Some(pull) = self.item.linked_pull.filter(|_| self.item.pull.is_none()) {
                return Next::run(Stage::Review, pull);
            }
        }
        match self.decide(None) {
            Ok(stage) => Next::run(stage, number),
            Err(Halt { standing, code, reason }) => {
                Next { status: standing, item: number, stage: None, code: Some(code), reason }
            }
        }
    }

    pub fn is_own_branch(&self) -> bool {
        self.item.pull.as_ref().is_some_and(Pull::is_the_loops)
    }
}
