//! Starts another pass: the last one moves to `passes`, and its lesson goes into the plan.

use adl_dossier::{
    Again, Dossier, Evidence, Guardrails, PASS_KEYS, Patch, Plan, Reply, Retry, Section,
};
use anyhow::Result;

pub(crate) fn start(dossier: &mut Dossier) -> Result<()> {
    let Some(again) = dossier.get::<Again>()? else { return Ok(()) };
    let replies: Vec<Reply> = dossier.get_or_default()?;
    let reply = replies.into_iter().map(|reply| reply.text).collect::<Vec<_>>().join("\n");
    let mut plan: Plan = dossier.get_or_default()?;
    plan.wanted_files.extend(again.files);
    plan.retry = Some(Retry { reason: again.reason, feedback: again.feedback, reply });

    // With no candidate these describe the head, which the next pass judges too.
    let kept: &[&str] =
        if dossier.has::<Patch>() { &[] } else { &[Guardrails::KEY, Evidence::KEY] };
    let mut finished = Dossier::default();
    for key in PASS_KEYS.into_iter().filter(|key| !kept.contains(key)) {
        if let Some(json) = dossier.take_raw(key) {
            finished.set_raw(key, json);
        }
    }
    dossier.append(<Vec<Dossier>>::KEY, &finished)?;
    dossier.set(&plan);
    Ok(())
}
