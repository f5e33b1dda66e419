//! What a finished review writes.

use std::collections::HashMap;

use adl_dossier::{
    Action, Comment, Finding, Inline, Plan, Post, ReviewDecision, ReviewEvent, Thread, Topic,
    Verdict,
};
use adl_loop::markers::{Json, Reviewed, key_of};
use adl_loop::policy::Facts;
use adl_text::digest;
use adl_text::escape::{clip, tail};

use crate::writes::Writes;

/// The open findings live in a marker, which is never cut and shares the comment's size limit.
const STORED_BYTES: usize = 24_000;
/// The worst ones. The others are raised again once these are fixed.
const MOST_OPEN: usize = 50;

pub(crate) fn finding_key(id: &str) -> String {
    format!("finding:{id}")
}

pub(crate) fn finding_post(finding: &Finding) -> Post {
    Post::new(finding_key(&finding.id), Topic::Finding(Box::new(finding.clone())), Vec::new())
}

/// The loop's own comments on lines, by key.
pub(crate) fn inline_comments(thread: &Thread) -> HashMap<String, &Comment> {
    let ours = thread
        .comments
        .iter()
        .filter(|comment| comment.anchor.is_some() && thread.is_ours(&comment.author.login));
    ours.filter_map(|comment| Some((key_of(&comment.body)?, comment))).collect()
}

pub(crate) fn writes(facts: &Facts, plan: &Plan, thread: &Thread, verdict: &Verdict) -> Writes {
    let review = verdict.review.clone().unwrap_or_default();
    let (head, decision) = (facts.range.head.clone(), verdict.decision.of_review());
    let decision = decision.unwrap_or(ReviewDecision::Withheld);
    let posted = inline_comments(thread);
    let mut first = Vec::new();

    for comment in review.resolved.iter().filter_map(|id| posted.get(&finding_key(id))) {
        if comment.anchor.as_ref().is_some_and(|anchor| !anchor.resolved) {
            first.push(Action::Resolve { comment: comment.id.clone() });
        }
    }
    let is_new = |finding: &&Finding| {
        review.anchored.contains(&finding.id) && !posted.contains_key(&finding_key(&finding.id))
    };
    let mut open: Vec<&Finding> = review.open_findings().collect();
    if open.len() > MOST_OPEN {
        open.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        open.truncate(MOST_OPEN);
    }
    let inline: Vec<_> = open.iter().copied().filter(is_new).filter_map(inline).collect();
    let event = match decision {
        ReviewDecision::Approve if facts.config.formal_reviews => ReviewEvent::Approve,
        ReviewDecision::RequestChanges if facts.config.formal_reviews => {
            ReviewEvent::RequestChanges
        }
        _ => ReviewEvent::Comment,
    };
    if event != ReviewEvent::Comment || !inline.is_empty() {
        // Two runs at once follow the same review, so they share the key and post once.
        let follows = facts.state.review.as_ref().map_or(0, |last| last.seq);
        let post =
            Post::new(format!("verdict:{head}:{decision}:{follows}"), Topic::Verdict, Vec::new());
        first.push(Action::Review { head: head.clone(), event, post, inline });
    }
    let is_draft = facts.item.pull.as_ref().is_some_and(|pull| pull.draft);
    if decision == ReviewDecision::Approve && is_draft && facts.is_own_branch() {
        first.push(Action::MarkReady);
    }

    let mut ids = review.open.clone();
    ids.sort();
    let sig = digest(ids);
    let last = facts.state.review.as_ref().filter(|last| last.signature == sig);
    let streak = match decision {
        ReviewDecision::RequestChanges => last.map_or(0, |last| last.streak) + 1,
        _ => 0,
    };
    let mut reviewed = Reviewed {
        sha: head,
        base: facts.range.base.clone().unwrap_or_default(),
        verdict: Some(decision),
        streak,
        sig,
        seq: plan.seq,
        checks: facts.checks_digest(),
        // Only a review of every file would find again what is not stored.
        complete: review.complete && open.len() == review.open.len(),
        open: Json::default(),
    };
    let most = STORED_BYTES / open.len().max(1);
    for chars in std::iter::successors(Some(most), |chars| (*chars > 0).then_some(chars / 2)) {
        reviewed.open = Json(open.iter().map(|finding| stored(finding, chars)).collect());
        if reviewed.marker().fields.values().map(String::len).sum::<usize>() <= STORED_BYTES {
            break;
        }
    }
    Writes { first, markers: vec![reviewed.marker()], ..Writes::default() }
}

fn inline(finding: &Finding) -> Option<Inline> {
    let line = finding.end_line.or(finding.line)?;
    let post = finding_post(finding);
    Some(Inline {
        path: finding.path.clone(),
        line,
        start_line: finding.line.filter(|first| *first < line),
        post,
    })
}

fn stored(finding: &Finding, chars: usize) -> Finding {
    Finding {
        message: clip(&finding.message, (chars / 4).max(60)).into_owned(),
        detail: tail(&finding.detail, chars / 2).into_owned(),
        remedy: clip(&finding.remedy, chars / 4).into_owned(),
        suggestion: None,
        quotes: finding
            .quotes
            .iter()
            .take(1)
            .filter(|quote| quote.text.len() < chars / 4)
            .cloned()
            .collect(),
        ..finding.clone()
    }
}
