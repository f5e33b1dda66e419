//! A stage run in Markdown. Every claim in it is a recorded fact or is quoted as the model's.

mod answers;
mod audit;
mod candidate;
mod handoff;
mod milestone;
mod next;
mod permissions;
mod validation;

use adl_dossier::{
    Audit, AuditDecision, Dossier, Entry, Plan, Spend, Stage, Stop, StopKind, Verdict,
};
use anyhow::Result;

use crate::advice::{Advisor, headline};
use crate::prose::{paragraphs, spent};
use crate::review;

pub(crate) use answers::answer;
pub(crate) use candidate::{described, unpushed};
pub(crate) use handoff::handoff;
pub(crate) use milestone::milestone;
pub(crate) use next::{next_step, standing};
pub(crate) use permissions::{Reader, offer};

use answers::answers;
use audit::audited;
use candidate::{REOPENED, pushed};
use handoff::cause;
use validation::validated;

const QUOTED_CHARS: usize = 4000;

pub(crate) fn title(plan: &Plan) -> String {
    match plan.stage {
        Stage::Validation => "Validation".into(),
        Stage::Generation => "Generation".into(),
        Stage::Review => "Review".into(),
        Stage::Autofix => format!("Fix round {}", plan.round),
        Stage::Conflicts if plan.trial => "Trial merge with the base branch".into(),
        Stage::Conflicts => "Merge of the base branch".into(),
    }
}

/// The run's own comment. When a person is called, the cause is in that comment, not here.
pub(crate) fn report(dossier: &Dossier, has_handoff: bool) -> Result<String> {
    let plan: Plan = dossier.get_or_default()?;
    let (stop, verdict) = (dossier.get::<Stop>()?, dossier.get::<Verdict>()?);
    let body = match (&stop, verdict.as_ref().and_then(|verdict| verdict.validation.as_ref())) {
        (None, _) if plan.stage == Stage::Review => return review::comment(dossier),
        (None, Some(validation)) => {
            validated(validation, verdict.as_ref().is_some_and(|verdict| verdict.passed))
        }
        (None, None) if plan.only_open => format!("### {}: finished\n\n{REOPENED}", title(&plan)),
        (None, None) if plan.trial => {
            format!("### {}: passed\n\nThe approval stands, and nothing was pushed.", title(&plan))
        }
        (None, None) => pushed(dossier, &plan)?,
        (Some(stop), _) => {
            let heading = format!("### {}: {}", title(&plan), headline(stop.code).to_lowercase());
            paragraphs([
                heading,
                if has_handoff { "Nothing was pushed.".into() } else { cause(stop) },
                if stop.code.is_pause() { unpushed(dossier)? } else { String::new() },
            ])
        }
    };
    let audit = dossier.get::<Audit>()?.filter(|audit| audit.verdict != AuditDecision::Conflict);
    Ok(paragraphs([
        body,
        audit.map(audited).unwrap_or_default(),
        answers(dossier)?,
        cost(dossier)?,
    ]))
}

/// The whole run for a job's page.
pub(crate) fn summary(dossier: &Dossier) -> Result<String> {
    let has_run =
        dossier.get::<Plan>()?.is_some_and(|plan| plan.has_work()) || dossier.has::<Verdict>();
    let commands = dossier.get_or_default::<Plan>()?.commands;
    let body = match dossier.get::<Stop>()? {
        Some(stop) if stop.kind == StopKind::Skipped && !commands.is_empty() => {
            let advisor = Advisor::of(dossier)?;
            paragraphs(commands.iter().map(|command| advisor.heard(command)))
        }
        Some(stop) if !has_run => {
            paragraphs([format!("### {}", headline(stop.code)), cause(&stop)])
        }
        _ => report(dossier, false)?,
    };
    Ok(paragraphs([body, next_step(dossier)?]) + "\n")
}

fn cost(dossier: &Dossier) -> Result<String> {
    let spend = Spend::of(&dossier.get_or_default::<Vec<Entry>>()?);
    Ok(if spend.tokens > 0 { format!("*{}*", spent(spend)) } else { String::new() })
}
