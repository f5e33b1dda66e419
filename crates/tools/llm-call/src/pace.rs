//! Keeps the calls to one provider within the rate limit that its responses describe.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use adl_dossier::Allowance;
use adl_http::header::HeaderMap;
use adl_http::header_text;
use jiff::{SignedDuration, Timestamp};

/// Token limits are by the minute, so no refill takes longer.
const LONGEST_REFILL: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Pace(Mutex<State>);

#[derive(Default)]
struct State {
    /// A 429 to one call holds them all.
    held_until: Option<Instant>,
    allowance: Option<Allowance>,
    /// By calls that started since the allowance was seen.
    claimed: u64,
}

impl From<Option<Allowance>> for Pace {
    fn from(allowance: Option<Allowance>) -> Self {
        Self(Mutex::new(State { allowance, ..State::default() }))
    }
}

impl Pace {
    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn observe(&self, headers: &HeaderMap) {
        if let Some(allowance) = allowance_in(headers) {
            let mut state = self.state();
            (state.allowance, state.claimed) = (Some(allowance), 0);
        }
    }

    pub fn hold(&self, wait: Duration) {
        let mut state = self.state();
        state.held_until = state.held_until.max(Some(Instant::now() + wait));
    }

    /// The limit, when it is known and `tokens` are more than all of it.
    pub fn never_fits(&self, tokens: u64) -> Option<u64> {
        self.state().allowance.as_ref().map(|known| known.limit).filter(|&limit| tokens > limit)
    }

    /// Claims `tokens`, and says how long to wait before spending them.
    pub fn claim(&self, tokens: u64) -> Duration {
        let mut state = self.state();
        state.claimed = state.claimed.saturating_add(tokens);
        let refilled = state.allowance.as_ref().map(|known| {
            let short = state.claimed.saturating_sub(known.limit.saturating_sub(known.missing));
            let share = (short as f64 / known.missing.max(1) as f64).min(1.0);
            let refill = Duration::from_millis(known.refill_ms).min(LONGEST_REFILL);
            let since = Timestamp::now().duration_since(known.seen).try_into().unwrap_or_default();
            refill.mul_f64(share).saturating_sub(since)
        });
        let held = state.held_until.map(|until| until.saturating_duration_since(Instant::now()));
        refilled.max(held).unwrap_or_default()
    }

    pub fn allowance(&self) -> Option<Allowance> {
        self.state().allowance.clone()
    }
}

fn allowance_in(headers: &HeaderMap) -> Option<Allowance> {
    let header = |part: &str| {
        header_text(headers, &format!("x-ratelimit-{part}-tokens"))
            .or_else(|| header_text(headers, &format!("anthropic-ratelimit-tokens-{part}")))
    };
    let limit: u64 = header("limit")?.parse().ok().filter(|&limit| limit > 0)?;
    let missing = limit.saturating_sub(header("remaining")?.parse().ok()?);
    // A span such as `1m7.5s`, or from Anthropic a time.
    let reset = header("reset")?;
    let until = || Some(reset.parse::<Timestamp>().ok()?.duration_since(Timestamp::now()));
    let refill = reset.parse::<SignedDuration>().ok().or_else(until)?;
    let refill = Duration::try_from(refill).unwrap_or_default().min(LONGEST_REFILL);
    Some(Allowance { limit, missing, refill_ms: refill.as_millis() as u64, seen: Timestamp::now() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_waits_only_for_the_tokens_that_it_lacks() {
        let pace = Pace::default();
        let pairs = [("limit", "8000"), ("remaining", "2000"), ("reset", "0m45.0s")];
        let header = |(part, value): (&str, &str)| {
            (format!("x-ratelimit-{part}-tokens").parse().unwrap(), value.parse().unwrap())
        };
        pace.observe(&pairs.into_iter().map(header).collect());
        assert_eq!(pace.claim(2000), Duration::ZERO);
        assert!((20..=30).contains(&pace.claim(4000).as_secs()));
        assert_eq!((pace.never_fits(8000), pace.never_fits(8001)), (None, Some(8000)));
    }
}
