//! What became of each finding of a fix round.

use adl_dossier::{Action, Answer, Disposition, Dossier, Finding, Topic};
use adl_text::escape::{clip, code_span, markdown_line};
use anyhow::Result;

use crate::prose::sentence;

pub(super) fn answers(dossier: &Dossier) -> Result<String> {
    let (findings, given) = (dossier.get_or_default::<Vec<Finding>>()?, dossier.answers()?);
    let line = |finding: &Finding, answer: Option<&Answer>| {
        let place = if finding.path.is_empty() {
            String::new()
        } else {
            format!(" ({})", code_span(&finding.place()))
        };
        format!(
            "- {}{place}: {}\n",
            markdown_line(clip(&finding.message, 160).trim_end_matches('.')),
            self::answer(answer)
        )
    };
    let taken = given.iter().filter_map(|answer| {
        Some(line(findings.iter().find(|finding| finding.id == answer.id)?, Some(answer)))
    });
    let actions: Vec<Action> = dossier.get_or_default()?;
    let entries = actions.iter().flat_map(|action| match action {
        Action::FollowUp { entries, .. } => &entries[..],
        _ => &[],
    });
    let braked = entries.filter_map(|entry| match &entry.about {
        Topic::Finding(finding) if given.iter().all(|answer| answer.id != finding.id) => {
            Some(line(finding, None))
        }
        _ => None,
    });
    Ok(taken.chain(braked).collect::<String>().trim_end().into())
}

/// With no answer, the brakes kept the finding from the fixer.
pub(crate) fn answer(answer: Option<&Answer>) -> String {
    let Some(answer) = answer else {
        return "**moved to the follow-up issue**, since only critical findings are fixed by now."
            .into();
    };
    let what = match answer.disposition {
        Disposition::Applied => {
            format!("**addressed** in {:.7}", answer.sha.as_deref().unwrap_or_default())
        }
        Disposition::Declined => "**declined**".into(),
        Disposition::Deferred => "**moved to the follow-up issue**".into(),
        Disposition::Failed => "**failed**".into(),
    };
    format!("{what}. {}", sentence(clip(&answer.reason, 500).trim_end_matches('.')))
        .trim_end()
        .into()
}
