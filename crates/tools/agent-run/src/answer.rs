//! Finds the agent's report in its last words.

use adl_dossier::Proposal;
use adl_text::escape;
use serde::de::IgnoredAny;

/// The report is looked for in this much of the end.
const SEARCHED_CHARS: usize = 64 << 10;
const QUOTED_CHARS: usize = 1000;

/// Agents print code and logs before their report, and some print a bill after it.
pub(crate) fn last_report(output: &str) -> Option<Proposal> {
    let output = escape::tail(output, SEARCHED_CHARS);
    output.rmatch_indices('{').find_map(|(start, _)| {
        let mut objects =
            serde_json::Deserializer::from_str(&output[start..]).into_iter::<IgnoredAny>();
        objects.next()?.ok()?;
        let object = &output[start..start + objects.byte_offset()];
        Some(adl_replies::patch_reply(object).ok()?.proposal)
    })
}

/// An agent that changed nothing and made no report has usually said why.
pub(crate) fn gave_up(said: &str) -> Proposal {
    let reason = format!("the agent changed nothing\n{}", escape::tail(said.trim(), QUOTED_CHARS));
    Proposal {
        blocked: true,
        blocked_reason: Some(reason.trim_end().into()),
        ..Proposal::default()
    }
}
