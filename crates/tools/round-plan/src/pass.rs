//! Starts another turn: the last one moves to `passes`, where the next tools find what it asked for.

use adl_dossier::{Again, Dossier, Evidence, Guardrails, Patch, Plan, Section};
use anyhow::Result;

pub(crate) fn start(dossier: &mut Dossier) -> Result<()> {
    let Some(again) = dossier.get::<Again>()? else { return Ok(()) };
    if !again.prompts.is_empty() {
        return Ok(dossier.set_prompts_aside(&again.prompts)?);
    }
    // With no candidate these describe the head, which the next pass judges too.
    let kept: &[&str] =
        if dossier.has::<Patch>() { &[] } else { &[Guardrails::KEY, Evidence::KEY] };
    dossier.set_pass_aside(kept)?;
    let plan: Plan = dossier.get_or_default()?;
    dossier.set(&Plan { resumed: false, ..plan });
    Ok(())
}
