//! The item as it will stand once the run's writes are made, so that one policy decides both
//! whether a stage runs and what follows it.

use adl_dossier::{Comment, Patch, Person, Plan, Post, Thread, Timestamp, Verb};
use adl_loop::markers;
use adl_loop::policy::Facts;

pub(crate) struct Forecast {
    pub facts: Facts,
    thread: Thread,
}

impl Forecast {
    pub fn new(facts: &Facts, thread: Thread, pushed: Option<&Patch>, plan: &Plan) -> Self {
        let mut facts = facts.clone();
        facts.item.asked_by = None;
        if let (Some(patch), Some(pull)) = (pushed, &mut facts.item.pull) {
            facts.range.head.clone_from(&patch.commit);
            pull.checks.clear();
            if patch.merged.is_some() {
                facts.range.base = Some(facts.range.base_tip.clone());
                pull.conflicting = Some(false);
            }
        }
        let takeover = facts.labels.autofix.takeover.name.clone();
        for command in &plan.commands {
            if matches!(command.verb, Verb::Takeover | Verb::Release) {
                facts.item.labels.retain(|label| !label.eq_ignore_ascii_case(&takeover));
                facts
                    .item
                    .labels
                    .extend((command.verb == Verb::Takeover).then(|| takeover.clone()));
            }
        }
        Self { facts, thread }
    }

    pub fn post(&mut self, posts: &[Post]) {
        if posts.is_empty() {
            return;
        }
        let Facts { item, range, labels, now, .. } = &self.facts;
        posts.iter().for_each(|post| preview(&mut self.thread, post, *now));
        self.facts.state = adl_loop::state::fold(item, range, &self.thread, labels).1;
    }
}

/// Does to a thread in memory what a forge does with a comment.
pub fn preview(thread: &mut Thread, post: &Post, now: Timestamp) {
    if thread.logins.is_empty() {
        thread.logins.push("adl".to_owned());
    }
    let has_key = |comment: &Comment| {
        thread.is_ours(&comment.author.login)
            && markers::key_of(&comment.body).as_ref() == Some(&post.key)
    };
    let posted = thread.comments.iter().position(has_key);
    let Thread { logins, comments } = thread;
    if let Some(comment) = posted.map(|index| &mut comments[index]) {
        comment.body = markers::compose(post, Some(&comment.body), usize::MAX);
        comment.editor = None;
        return;
    }
    // The forge's clock and this one may differ, and a new comment is the newest.
    let last = comments.last().map(|last| last.created_at.as_microsecond());
    let after_last = last.and_then(|last| Timestamp::from_microsecond(last + 1).ok());
    comments.push(Comment {
        id: format!("ic:new{}", comments.len()),
        author: Person { login: logins[0].clone(), bot: true, trusted: false },
        body: markers::compose(post, None, usize::MAX),
        created_at: after_last.unwrap_or(now).max(now),
        ..Comment::default()
    });
}
