//! Whether a trusted person asked for a refused change. It shows nothing of the patch itself.

use adl_dossier::{Lift, Prompt, Refusal, TrustedText};
use anyhow::Result;

use super::Inputs;
use crate::untrusted::{fenced, label, prose};

/// No text is cut to fit, since the part left out might be the one that forbids the change.
pub(super) fn fit(Inputs { run, frame, .. }: &Inputs) -> Result<Prompt> {
    let Refusal { lifts, texts } = run.dossier.require("guardrail-check --ask")?;
    let text = |TrustedText { source, text }: &TrustedText| {
        format!("From {}:\n{}", label(source), fenced(&prose(text)))
    };
    let change =
        |(number, lift): (usize, &Lift)| format!("{number}. It {}.\n", label(&lift.change));
    let changes: String = (1..).zip(&lifts).map(change).collect();
    let values = [
        ("texts", texts.iter().map(text).collect()),
        ("changes", format!("What the patch does:\n{}", fenced(&changes))),
    ];
    Ok(frame.fit(&values, &[])?.0)
}
