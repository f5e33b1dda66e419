//! Trusted people's feedback that no round has taken yet.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::markers::Mark;
use adl_dossier::{Comment, Feedback, Finding, ReviewEvent, Severity, Source, State};

use crate::state::comment;
use crate::state::history::History;

const CRITICAL_TAG: &str = "[critical]";

pub(crate) fn fold(history: &History<'_>, state: &mut State) {
    let mut taken: HashSet<&str> = HashSet::new();
    for (_, mark) in &history.marks {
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
            Mark::NewWindow(_) => state.red_checks_head = None,
            Mark::RedChecks(checks) => state.red_checks_head = Some(checks.head.clone()),
            Mark::FollowedUp(followed) => state.followed_up.extend(followed.ids.iter().cloned()),
            _ => {}
        }
    }

    let mut critical_threads = HashSet::new();
    for said in &history.trusted_comments {
        let Some(text) = text_of(said) else { continue };
        let thread = said.anchor.as_ref().map(|anchor| anchor.thread.as_str());
        let critical = is_critical(said) || thread.is_some_and(|id| critical_threads.contains(id));
        critical_threads.extend(thread.filter(|id| critical && !id.is_empty()));
        // A comment on a line is dated when it is drafted, which may be long before it shows.
        let settled = match &said.anchor {
            Some(anchor) => anchor.resolved,
            None => Some(said.created_at) < state.watermark,
        };
        if !settled && !taken.contains(said.id.as_str()) {
            state
                .feedback
                .push(Feedback { at: said.created_at, finding: finding(said, &text, critical) });
        }
    }
}

/// The words that ask for something: not a bare command and not an approval.
pub(crate) fn text_of(said: &Comment) -> Option<Cow<'_, str>> {
    let text = comment::read(&said.body).feedback;
    (!text.is_empty() && said.review != Some(ReviewEvent::Approve)).then_some(text)
}

fn is_critical(said: &Comment) -> bool {
    said.review == Some(ReviewEvent::RequestChanges)
        || said.anchor.as_ref().is_some_and(|anchor| anchor.requests_changes)
        || said.body.to_ascii_lowercase().contains(CRITICAL_TAG)
}

fn finding(said: &Comment, text: &str, critical: bool) -> Finding {
    let anchor = said.anchor.clone().unwrap_or_default();
    Finding {
        id: said.id.clone(),
        source: Some(Source::Person),
        severity: if critical { Severity::High } else { Severity::Medium },
        path: anchor.path,
        line: anchor.line,
        message: text.to_owned(),
        author: said.author.login.clone(),
        comment: said.anchor.is_some().then(|| said.id.clone()),
        ..Finding::default()
    }
}
