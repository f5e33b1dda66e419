//! The caps. Size is not among them: a growth breach starts an audit, never a stop.

use adl_dossier::{CiState, Daily, Stage, StopCode};

use crate::policy::{Facts, Halt};

impl Facts {
    pub(crate) fn lifetime_cap(&self) -> Result<(), Halt> {
        let (caps, runs, tokens) = (&self.config.caps, self.state.runs, self.state.spend.tokens);
        let reason = if runs >= caps.lifetime_rounds {
            format!("{runs} runs have started, and the cap is {}", caps.lifetime_rounds)
        } else if tokens >= caps.lifetime_tokens {
            format!("{tokens} tokens are spent, and the cap is {}", caps.lifetime_tokens)
        } else {
            return Ok(());
        };
        Err(Halt::person(StopCode::LifetimeCap, reason))
    }

    pub(crate) fn stage_caps(&self, stage: Stage, by_hand: bool) -> Result<(), Halt> {
        let (caps, state) = (&self.config.caps, &self.state);
        let repeats = self.current_review().map_or(0, |review| review.streak);
        let same_conflict =
            matches!(&state.escalated_conflicts[..], [.., one, other] if one == other);
        let (code, reason) = match stage {
            Stage::Autofix if repeats >= caps.breaker => (
                StopCode::CircuitOpen,
                format!("{repeats} reviews in a row raised the same findings"),
            ),
            Stage::Autofix if state.takeover && state.round >= caps.takeover_rounds => (
                StopCode::RoundCap,
                format!("all {} rounds of this takeover are used", caps.takeover_rounds),
            ),
            Stage::Autofix if !state.takeover && state.attempts >= caps.attempts => {
                (StopCode::RoundCap, format!("all {} fix attempts are used", caps.attempts))
            }
            Stage::Conflicts if by_hand => return Ok(()),
            Stage::Conflicts if same_conflict => {
                (StopCode::CircuitOpen, "the same conflict was escalated twice in a row".to_owned())
            }
            Stage::Conflicts if state.conflict_attempts >= caps.conflict_attempts => (
                StopCode::RoundCap,
                format!("all {} conflict attempts are used", caps.conflict_attempts),
            ),
            _ if state.refused_keys >= caps.refused_keys => (
                StopCode::FailureStreak,
                format!("the provider refused the key in {} runs", state.refused_keys),
            ),
            _ if state.timeouts >= caps.timeouts => {
                (StopCode::FailureStreak, format!("{} runs timed out", state.timeouts))
            }
            _ if state.failure_streak >= caps.failure_streak => {
                (StopCode::FailureStreak, format!("{} runs in a row failed", state.failure_streak))
            }
            _ => return Ok(()),
        };
        Err(Halt::person(code, reason))
    }

    pub(crate) fn quotas(&self) -> Result<(), Halt> {
        if let Some(until) = self.state.deferred_until.filter(|until| *until > self.now) {
            return Err(Halt::wait(
                StopCode::Deferred,
                format!("a quota is spent until {until:.0}"),
            ));
        }
        match self.daily.as_ref().zip(self.config.caps.daily_tokens) {
            Some((Daily { problem: Some(problem), .. }, _)) => Err(Halt::wait(
                StopCode::NoRecords,
                format!("today's spend is not known, so the daily cap cannot be kept: {problem}"),
            )),
            Some((Daily { tokens, resets_at, .. }, cap)) if *tokens >= cap => Err(Halt::wait(
                StopCode::DailyCap,
                format!(
                    "the repository has spent {tokens} tokens today; work resumes at {resets_at:.0}"
                ),
            )),
            _ => Ok(()),
        }
    }

    /// A review that started now would be paid for and then withheld.
    pub(crate) fn evidence_is_in(&self, stage: Stage) -> Result<(), Halt> {
        let mut checks = self.item.pull.iter().flat_map(|pull| &pull.checks);
        match checks.find(|check| {
            check.state == CiState::Running && self.awaited_checks.contains(&check.name)
        }) {
            Some(check) if stage == Stage::Review => Err(Halt::wait(
                StopCode::WaitingForChecks,
                format!("{} is still running", check.name),
            )),
            _ => Ok(()),
        }
    }

    /// What the item's cap and the day's cap both still allow.
    pub fn tokens_left(&self) -> u64 {
        let caps = &self.config.caps;
        let spent_today = self.daily.as_ref().map_or(0, |daily| daily.tokens);
        let today = caps.daily_tokens.map_or(u64::MAX, |cap| cap.saturating_sub(spent_today));
        today.min(caps.lifetime_tokens.saturating_sub(self.state.spend.tokens))
    }
}
