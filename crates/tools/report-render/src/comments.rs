//! Fills in the words of each action.

use adl_dossier::{
    Action, Command, Decision, Dossier, Finding, Item, Next, Plan, Post, ReviewDecision, StopCode,
    Topic, Verdict,
};
use adl_loop::markers::{Allowed, HandedOff};
use adl_text::escape::{clip, code_span, markdown, plain};
use anyhow::Result;

use crate::advice::Advisor;
use crate::prose::paragraphs;
use crate::{review, story};

const TITLE_CHARS: usize = 200;

pub(crate) fn fill(dossier: &mut Dossier) -> Result<()> {
    let Some(mut actions) = dossier.get::<Vec<Action>>()? else { return Ok(()) };
    let item: Item = dossier.get_or_default()?;
    let is_handoff = |action: &Action| match action {
        Action::Comment(post) => handoff_code(post).is_some_and(|code| !code.is_cap()),
        _ => false,
    };
    let has_handoff = actions.iter().any(is_handoff);
    let word = |post: &mut Post| -> Result<()> {
        post.body = adl_secrets::redact(&text(dossier, post, has_handoff)?).into_owned();
        Ok(())
    };
    for action in &mut actions {
        match action {
            Action::Comment(post) | Action::Reply { post, .. } => word(post)?,
            Action::Review { post, inline, .. } => {
                word(post)?;
                inline.iter_mut().try_for_each(|comment| word(&mut comment.post))?;
            }
            Action::OpenPull { title, body, .. } => {
                *title = plain(&clip(&item.title, TITLE_CHARS));
                *body =
                    paragraphs([story::described(dossier)?, format!("Closes #{}", item.number)]);
            }
            Action::FollowUp { title, body, entries } => {
                *title = format!(
                    "Follow-up to #{}: {}",
                    item.number,
                    plain(&clip(&item.title, TITLE_CHARS))
                );
                *body = format!(
                    "Findings on #{} that were out of its scope or over its budget. Each is a comment below.",
                    item.number
                );
                for entry in entries {
                    if let Topic::Finding(finding) = &entry.about {
                        entry.body = follow_up(finding);
                    }
                }
            }
            _ => {}
        }
    }
    dossier.set(&actions);
    Ok(())
}

fn handoff_code(post: &Post) -> Option<StopCode> {
    post.markers.iter().find_map(HandedOff::read).map(|handoff| handoff.code)
}

fn text(dossier: &Dossier, post: &Post, has_handoff: bool) -> Result<String> {
    Ok(match &post.about {
        Topic::Started => format!(
            "{} has started. If this line stays, the run was interrupted, and the next one takes over.",
            story::title(&dossier.get_or_default::<Plan>()?)
        ),
        Topic::Report => story::report(dossier, has_handoff)?,
        Topic::Opened => "The loop reviews and fixes this branch; a person merges it. To steer, comment in plain words, \
            or with `/adl retry`, `/adl takeover` or `/adl stop`."
            .into(),
        Topic::Verdict => match dossier.get::<Verdict>()?.map(|verdict| verdict.decision) {
            Some(Decision::Review(ReviewDecision::Approve)) => "Approved. The review comment has the details.",
            Some(Decision::Review(ReviewDecision::RequestChanges)) => "Changes requested. The review comment has the details.",
            _ => "Findings on these lines. The review comment has the details.",
        }
        .into(),
        Topic::Heard(verb) => {
            let allow = post.markers.iter().find_map(Allowed::read).map(|allowed| allowed.allow.0);
            Advisor::of(dossier)?.heard(&Command { verb: *verb, id: String::new(), from_round: 0, allow })
        }
        Topic::Kept => paragraphs([story::unpushed(dossier)?, story::offer(dossier, story::Reader::Forge)?]),
        Topic::Handoff => {
            let waits_for = dossier.get::<Next>()?.and_then(|next| next.code);
            story::handoff(dossier, handoff_code(post).or(waits_for).unwrap_or_default())?
        }
        Topic::Milestone => story::milestone(dossier)?,
        Topic::Converged => "### Takeover finished\n\nNothing affordable is left to fix. A person merges from here.".into(),
        Topic::Finding(finding) => review::inline(finding),
        Topic::Answer(id) => {
            let answers = dossier.answers()?;
            format!("This was {}", story::answer(answers.iter().find(|answer| answer.id == *id)))
        }
    })
}

fn follow_up(finding: &Finding) -> String {
    let place = if finding.path.is_empty() {
        String::new()
    } else {
        format!(" in {}", code_span(&finding.place()))
    };
    let raiser =
        if finding.author.is_empty() { "the review".into() } else { code_span(&finding.author) };
    let words = [&finding.message, &finding.detail, &finding.remedy].map(|text| markdown(text));
    paragraphs(
        [format!("**{}**{place}, raised by {raiser}:", finding.severity)].into_iter().chain(words),
    )
}
