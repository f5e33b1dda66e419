//! Where a long takeover stands, so that a person can decide whether it is worth going on.

use adl_dossier::{Dossier, Entry, Growth, Plan, Spend, State};
use adl_text::wording::counted;
use anyhow::Result;

use super::audit::growth;
use crate::advice::Advisor;
use crate::prose::{paragraphs, spent};

pub(crate) fn milestone(dossier: &Dossier) -> Result<String> {
    let (plan, state): (Plan, State) = (dossier.get_or_default()?, dossier.get_or_default()?);
    let spend = state.spend + Spend::of(&dossier.get_or_default::<Vec<Entry>>()?);
    let measured = dossier.get::<Growth>()?.filter(|growth| growth.measured);
    Ok(paragraphs([
        format!("### The takeover has reached round {}", plan.round),
        format!(
            "So far: {} pushed, {} in the follow-up issue, and {} spent.",
            counted(state.pushes.len() as u64 + 1, "commit"),
            counted(state.followed_up.len() as u64, "finding"),
            spent(spend)
        ),
        measured.as_ref().map(growth).unwrap_or_default(),
        format!("It goes on. To end it, {}.", Advisor::of(dossier)?.say("/adl takeover stop")),
    ]))
}
