//! Starts another pass: the last one moves to `passes`, and its lesson goes into the plan.

use adl_dossier::{Again, Dossier, Evidence, Guardrails, Patch, Plan, Reply, Retry, Section};
use anyhow::Result;

pub(crate) fn start(dossier: &mut Dossier) -> Result<()> {
    let Some(again) = dossier.get::<Again>()? else { return Ok(()) };
    let replies: Vec<Reply> = dossier.get_or_default()?;
    let reply = replies.into_iter().map(|reply| reply.text).collect::<Vec<_>>().join("\n");
    let mut plan: Plan = dossier.get_or_default()?;
    plan.resumed = false;
    plan.wanted_files.extend(again.files);
    plan.retry = Some(Retry { reason: again.reason, feedback: again.feedback, reply });

    // With no candidate these describe the head, which the next pass judges too.
    let kept: &[&str] =
        if dossier.has::<Patch>() { &[] } else { &[Guardrails::KEY, Evidence::KEY] };
    dossier.set_pass_aside(kept)?;
    dossier.set(&plan);
    Ok(())
}
