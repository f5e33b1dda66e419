//! The comment that calls a person.

use adl_dossier::{Audit, Dossier, Growth, Next, Proposal, Stop, StopCode, StopKind};
use adl_text::escape::{clip, code_block, markdown, tail};
use anyhow::Result;

use super::audit::{audited, growth};
use super::candidate::unpushed;
use super::{QUOTED_CHARS, Reader, offer};
use crate::advice::{Advisor, headline};
use crate::prose::{paragraphs, sentence};

/// Why a person is called, word for word as it was recorded, and how to resume.
pub(crate) fn handoff(dossier: &Dossier, code: StopCode) -> Result<String> {
    let mut parts = vec![format!("### {}", headline(code))];
    let stop = dossier.get::<Stop>()?.filter(|stop| {
        stop.kind != StopKind::Skipped || stop.code == code || code == StopCode::BranchInUse
    });
    let next = dossier
        .get::<Next>()?
        .filter(|next| next.code == Some(code) && (code.is_cap() || stop.is_none()));
    parts.extend(next.as_ref().map(|next| sentence(&next.reason)));
    parts.extend(
        stop.filter(|stop| stop.kind != StopKind::Skipped || next.is_none()).as_ref().map(cause),
    );
    if let Some(audit) = dossier.get::<Audit>()?.filter(|_| code == StopCode::AuditConflict) {
        parts.push(audited(audit));
        parts.extend(dossier.get::<Growth>()?.as_ref().map(growth));
    }
    if let Some(proposal) = dossier.get::<Proposal>()?.filter(|_| code == StopCode::Blocked) {
        let planned = proposal.planned_fix.unwrap_or(proposal.summary);
        parts.extend((!planned.is_empty()).then(|| {
            format!("**The model's plan**\n\n{}", markdown(&clip(&planned, QUOTED_CHARS)))
        }));
    }
    parts.push(Advisor::of(dossier)?.advice(code));
    parts.push(unpushed(dossier)?);
    parts.push(offer(dossier, Reader::Forge)?);
    Ok(paragraphs(parts))
}

pub(super) fn cause(stop: &Stop) -> String {
    match stop.kind {
        StopKind::Skipped => sentence(&stop.reason),
        _ if stop.code == StopCode::AuditConflict => markdown(&clip(&stop.reason, QUOTED_CHARS)),
        _ => {
            let (first, rest) = stop.reason.split_once('\n').unwrap_or((&stop.reason, ""));
            code_block(
                "text",
                format!("{}\n{}", clip(first, QUOTED_CHARS), tail(rest, QUOTED_CHARS)).trim_end(),
            )
        }
    }
}
