//! Trusted people's feedback that no round has taken yet.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::markers::Mark;
use adl_dossier::{Comment, Feedback, Finding, ReviewEvent, Severity, Source, State};

use crate::state::record::Record;
use crate::state::spoken;

const CRITICAL_TAG: &str = "[critical]";

pub(crate) fn fold(record: &Record<'_>, state: &mut State) {
    let mut taken: HashSet<&str> = HashSet::new();
    for (_, mark) in &record.marks {
        match mark {
            Mark::Round(round) => {
                taken.extend(round.answered.0.iter().map(|finding| finding.id.as_str()));
                state.past_findings.extend(round.answered.0.iter().cloned());
                // A new window releases the watermark, and with it whatever was only held.
                if round.win == state.window {
                    taken.extend(round.held.iter().map(String::as_str));
                    state.watermark = state.watermark.max(round.ts);
                }
            }
            Mark::Opened(opened) => {
                taken.extend(opened.answered.iter().map(String::as_str));
                state.issue.clone_from(&opened.issue.0);
            }
            Mark::Rearm(_) => state.red_checks_head = None,
            Mark::RedChecks(checks) => state.red_checks_head = Some(checks.head.clone()),
            Mark::FollowedUp(followed) => state.followed_up.extend(followed.ids.iter().cloned()),
            _ => {}
        }
    }

    let mut critical_threads = HashSet::new();
    for voice in &record.voices {
        let Some(text) = text_of(voice) else { continue };
        let thread = voice.anchor.as_ref().map(|anchor| anchor.thread.as_str());
        let critical = is_critical(voice) || thread.is_some_and(|id| critical_threads.contains(id));
        critical_threads.extend(thread.filter(|id| critical && !id.is_empty()));
        // A comment on a line is dated when it is drafted, which may be long before it shows.
        let settled = match &voice.anchor {
            Some(anchor) => anchor.resolved,
            None => Some(voice.created_at) < state.watermark,
        };
        if !settled && !taken.contains(voice.id.as_str()) {
            state
                .feedback
                .push(Feedback { at: voice.created_at, finding: finding(voice, &text, critical) });
        }
    }
}

/// The words that ask for something: not a bare command and not an approval.
pub(crate) fn text_of(voice: &Comment) -> Option<Cow<'_, str>> {
    let text = spoken::read(&voice.body).feedback;
    (!text.is_empty() && voice.review != Some(ReviewEvent::Approve)).then_some(text)
}

fn is_critical(voice: &Comment) -> bool {
    voice.review == Some(ReviewEvent::RequestChanges)
        || voice.anchor.as_ref().is_some_and(|anchor| anchor.requests_changes)
        || voice.body.to_ascii_lowercase().contains(CRITICAL_TAG)
}

fn finding(voice: &Comment, text: &str, critical: bool) -> Finding {
    let anchor = voice.anchor.clone().unwrap_or_default();
    Finding {
        id: voice.id.clone(),
        source: Some(Source::Person),
        severity: if critical { Severity::High } else { Severity::Medium },
        path: anchor.path,
        line: anchor.line,
        message: text.to_owned(),
        author: voice.author.login.clone(),
        comment: voice.anchor.is_some().then(|| voice.id.clone()),
        ..Finding::default()
    }
}
