//! Holds an agent to the token caps, whether or not it says what it spent.

use adl_dossier::{Call, Entry, Plan, Spend, Usage};
use adl_host::Event;
use adl_runner::Run;
use anyhow::Result;

/// An agent sends its whole context again at every step: say 20,000 tokens, five times a minute.
const TOKENS_A_MINUTE: u64 = 100_000;

/// What an agent will take is unknown, so it starts for as long as anything is left.
pub(crate) fn is_used_up(run: &Run, plan: &Plan) -> Result<bool> {
    let spent = Spend::of(&run.dossier.get_or_default::<Vec<Entry>>()?);
    Ok(plan.tokens_left.is_some_and(|left| spent.tokens >= left))
}

/// What the agent claims, or else an estimate for each minute that it began.
pub(crate) fn counted(call: &Call) -> Usage {
    if call.usage.tokens() > 0 {
        return Usage { cost_usd: call.usage.cost_usd.map(|cost| cost.max(0.0)), ..call.usage };
    }
    let input_tokens = (call.ms / 60_000 + 1).saturating_mul(TOKENS_A_MINUTE);
    let message = format!(
        "the agent reported no usage, so {input_tokens} tokens are counted for its time; \
         docs/agents.md says how to get its own count"
    );
    Event::warn("usage_estimated", message).emit();
    Usage { input_tokens, ..Usage::default() }
}
