//! Step outputs. Every value is a word from a closed list, a number or a commit id, so no text can
//! forge another.

use adl_dossier::{Again, Dossier, Guardrails, Next, Patch, Plan, Stop};
use anyhow::Result;

pub(crate) fn render(dossier: &Dossier) -> Result<String> {
    let next = dossier.get::<Next>()?;
    let commit = dossier.get::<Patch>()?.map(|patch| patch.commit);
    let outputs = [
        ("stop", dossier.get::<Stop>()?.map(|stop| stop.kind.to_string())),
        ("asks", lacks_permission_for_tests(dossier)?.then(|| "true".into())),
        ("again", dossier.get::<Again>()?.map(|again| again.reason.to_string())),
        ("candidate", commit.filter(|id| id.bytes().all(|digit| digit.is_ascii_hexdigit()))),
        ("agent", Some(dossier.get_or_default::<Plan>()?.agent.to_string())),
        (
            "next_stage",
            next.as_ref().and_then(|next| next.stage).map(|stage| stage.command().to_owned()),
        ),
        ("next_item", next.map(|next| next.item.to_string())),
    ];
    Ok(outputs.map(|(name, value)| format!("{name}={}\n", value.unwrap_or_default())).concat())
}

/// The job that runs the checks has no key, so another has to put that to the `permission` task.
fn lacks_permission_for_tests(dossier: &Dossier) -> Result<bool> {
    let guardrails: Guardrails = dossier.get_or_default()?;
    Ok(guardrails.judged_changed_tests && guardrails.is_liftable())
}
