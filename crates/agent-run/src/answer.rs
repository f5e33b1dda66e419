//! Finds the agent's report, and what it spent, in all that it printed.

use adl_dossier::{Proposal, Usage};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// The report is looked for in this much of the end.
const SEARCHED_CHARS: usize = 64 << 10;
const QUOTED_CHARS: usize = 1000;

pub(crate) struct Answer {
    pub proposal: Option<Proposal>,
    pub usage: Usage,
}

/// What `claude -p --output-format json` prints.
#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "type")]
    _kind: IgnoredAny,
    #[serde(default)]
    result: String,
    usage: Tokens,
    total_cost_usd: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input_tokens: u32,
    cache_creation_input_tokens: u32,
    cache_read_input_tokens: u32,
    output_tokens: u32,
}

impl Answer {
    pub fn read(stdout: &str) -> Self {
        let Ok(Envelope { result, usage, total_cost_usd, .. }) = serde_json::from_str(stdout)
        else {
            return Self { proposal: last_report(stdout), usage: Usage::default() };
        };
        let cached_tokens = u64::from(usage.cache_read_input_tokens);
        let fresh = u64::from(usage.input_tokens) + u64::from(usage.cache_creation_input_tokens);
        let (input_tokens, output_tokens) = (fresh + cached_tokens, usage.output_tokens.into());
        let usage = Usage { input_tokens, output_tokens, cached_tokens, cost_usd: total_cost_usd };
        Self { proposal: last_report(&result), usage }
    }
}

/// Agents print code and logs before their report, and some print a bill after it.
fn last_report(output: &str) -> Option<Proposal> {
    let output = adl_escape::tail(output, SEARCHED_CHARS);
    output.rmatch_indices('{').find_map(|(start, _)| {
        let mut objects =
            serde_json::Deserializer::from_str(&output[start..]).into_iter::<IgnoredAny>();
        objects.next()?.ok()?;
        let object = &output[start..start + objects.byte_offset()];
        Some(adl_replies::patch_reply(object).ok()?.proposal)
    })
}

/// An agent that changed nothing and made no report has usually said why.
pub(crate) fn gave_up(stdout: &str) -> Proposal {
    let said = serde_json::from_str(stdout)
        .map_or(stdout.to_owned(), |envelope: Envelope| envelope.result);
    let reason =
        format!("the agent changed nothing\n{}", adl_escape::tail(said.trim(), QUOTED_CHARS));
    Proposal {
        blocked: true,
        blocked_reason: Some(reason.trim_end().into()),
        ..Proposal::default()
    }
}
