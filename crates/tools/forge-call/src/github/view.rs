//! One item as GitHub shows it, with every page, and its translation into the dossier's terms.

use std::collections::BTreeSet;

use adl_dossier::{
    Anchor, Comment, Item, ItemStatus, Labelled, LinkedIssue, Pull, ReviewEvent, Thread, Timestamp,
};
use anyhow::{Context, Result};
use jiff::SignedDuration;
use serde_json::json;

use super::api::{Api, Fault, Page};
use super::checks;
use super::nodes::{
    Branch, ClosedIssue, Commit, EventNode, IssueNode, ItemAnswer, ItemNode, PullNode, Text, Who,
};
use super::trust::Writers;

const ACTIONS_LOGIN: &str = "github-actions[bot]";
const CHECK_FIELDS: [&str; 2] = ["checkSuites", "status"];

pub struct View {
    pub node: ItemNode,
    pub default_branch: Branch,
    pub viewer: String,
    /// Why the checks are unknown, if the token may not read them.
    pub checks_hidden: Option<String>,
    linked_pull: Option<u64>,
    unopened_branch: bool,
    slug: String,
}

impl View {
    pub fn load(api: &mut Api, number: u64) -> Result<Self> {
        let branch = adl_dossier::branch_of(number);
        let variables =
            json!({"number": number, "branch": branch, "ref": format!("refs/heads/{branch}")});
        let mut answer = api.query("Item", api.in_repository(variables))?;
        let is_about_checks =
            |fault: &mut Fault| CHECK_FIELDS.iter().any(|field| fault.path.contains(&json!(field)));
        let checks_hidden = answer.errors.extract_if(.., is_about_checks).last();
        let ItemAnswer { viewer, mut repository } = answer.parse()?;
        let issue = match &mut repository.item {
            ItemNode::Issue(issue) => issue,
            ItemNode::PullRequest(pull) => {
                complete_pull(api, pull, checks_hidden.is_none())?;
                &mut pull.issue
            }
        };
        api.complete(&mut issue.comments, "MoreComments", &issue.id)?;
        api.complete(&mut issue.events, "MoreEvents", &issue.id)?;
        let pusher = repository.issue_branch.and_then(|branch| branch.target.author?.email);
        Ok(Self {
            node: repository.item,
            default_branch: repository
                .default_branch_ref
                .context("the repository has no commits")?,
            viewer: viewer.login,
            checks_hidden: checks_hidden.map(|fault| fault.message),
            linked_pull: repository.pull_requests.outside_forks(),
            unopened_branch: pusher.as_deref() == Some(adl_git::AUTHOR.1)
                && repository.every_pull.outside_forks().is_none(),
            slug: api.site.slug(),
        })
    }

    /// The logins whose access matters.
    pub fn people(&self) -> BTreeSet<String> {
        let issue = self.node.issue();
        let labellers = issue.events.iter().filter_map(|event| match event {
            EventNode::LabeledEvent { actor, .. } => actor.as_ref(),
            EventNode::RenamedTitleEvent { .. } => None,
        });
        let authors = self.texts().map(|(_, text, _)| &text.author).chain([&issue.author]);
        let authors = authors.chain(self.closed_issue().map(|closed| &closed.author)).flatten();
        let users = authors.chain(labellers).filter(|who| who.kind == "User");
        users.map(|who| who.login.clone()).collect()
    }

    pub fn item(&self, writers: &Writers) -> Item {
        let (issue, default_branch) = (self.node.issue(), &self.default_branch.name);
        let mut item = summary(issue, self.node.pull(), default_branch, writers);
        item.labelled =
            item.labels.iter().filter_map(|name| labelled(issue, name, writers)).collect();
        match (&mut item.pull, self.node.pull()) {
            (Some(pull), Some(node)) => {
                pull.issue = self.closed_issue().map(|closed| self.linked_issue(closed, writers));
                let mut commits = node.commits.iter().map(|last| &last.commit);
                let head = commits.find(|commit| commit.oid == head_of(node));
                if let Some(head) = head.filter(|_| self.checks_hidden.is_none()) {
                    pull.checks =
                        checks::on_head(head, node.base_ref.as_ref().map(|base| &base.target));
                }
                if head_of(node) != node.head_ref_oid {
                    pull.conflicting = None;
                }
                // A workflow of this repository opened it, from a branch in this repository.
                item.author.trusted |= !pull.fork
                    && [ACTIONS_LOGIN, &self.viewer].contains(&item.author.login.as_str())
                    && item.author.bot;
            }
            _ => {
                item.linked_pull = self.linked_pull;
                item.unopened_branch = self.unopened_branch;
            }
        }
        item
    }

    pub fn thread(&self, writers: &Writers, more_logins: &[String]) -> Thread {
        let mut logins = vec![self.viewer.clone()];
        let others = [ACTIONS_LOGIN].into_iter().chain(more_logins.iter().map(String::as_str));
        logins.extend(others.filter(|login| *login != self.viewer).map(String::from));
        let mut comments: Vec<Comment> = self
            .texts()
            .filter_map(|(kind, text, anchor)| comment(kind, text, anchor, writers, &logins))
            .collect();
        comments.sort_by_key(|comment| comment.created_at);
        // GitHub's times are whole seconds, and the loop tells comments apart by time.
        let mut earliest = Timestamp::MIN;
        for comment in &mut comments {
            comment.created_at = comment.created_at.max(earliest);
            earliest =
                comment.created_at.checked_add(SignedDuration::from_micros(1)).unwrap_or(earliest);
        }
        Thread { logins, comments }
    }

    fn texts(&self) -> impl Iterator<Item = (&'static str, &Text, Option<Anchor>)> {
        let pull = self.node.pull().into_iter();
        let reviews = pull.clone().flat_map(|pull| pull.reviews.iter());
        let on_lines = pull.flat_map(|pull| pull.review_threads.iter()).flat_map(|thread| {
            thread.comments.iter().map(|text| {
                let anchor = Anchor {
                    path: thread.path.clone(),
                    line: thread.line,
                    thread: thread.id.clone(),
                    resolved: thread.is_resolved,
                    requests_changes: review_state(text) == Some("CHANGES_REQUESTED"),
                };
                ("rc", text, Some(anchor))
            })
        });
        let comments = self.node.issue().comments.iter().map(|text| ("ic", text, None));
        comments.chain(reviews.map(|text| ("rv", text, None))).chain(on_lines)
    }

    /// The issue of this repository that the pull request closes; of several, its branch's own.
    fn closed_issue(&self) -> Option<&ClosedIssue> {
        let pull = self.node.pull()?;
        let issues = pull.closing_issues_references.as_ref()?.iter();
        issues
            .filter(|issue| issue.repository.name_with_owner.eq_ignore_ascii_case(&self.slug))
            .min_by_key(|issue| pull.head_ref_name != adl_dossier::branch_of(issue.number))
    }

    fn changed_since_opening(&self, closed: &ClosedIssue) -> bool {
        edited_at(closed.last_edited_at, &closed.renames) >= Some(self.node.issue().created_at)
    }

    /// An outsider's text was accepted as it stood, so what they write later reaches no model.
    fn linked_issue(&self, closed: &ClosedIssue, writers: &Writers) -> LinkedIssue {
        let number = closed.number;
        let author = writers.person(closed.author.as_ref());
        if self.changed_since_opening(closed) && !author.trusted {
            return LinkedIssue { number, ..LinkedIssue::default() };
        }
        let trusted = author.trusted && !author.bot;
        LinkedIssue { number, title: closed.title.clone(), body: closed.body.clone(), trusted }
    }
}

fn complete_pull(api: &mut Api, pull: &mut PullNode, with_checks: bool) -> Result<()> {
    api.complete(&mut pull.reviews, "MoreReviews", &pull.issue.id)?;
    api.complete(&mut pull.review_threads, "MoreThreads", &pull.issue.id)?;
    for thread in pull.review_threads.iter_mut() {
        api.complete(&mut thread.comments, "MoreReplies", &thread.id)?;
    }
    let heads = pull.commits.iter_mut().map(|last| &mut last.commit);
    let commits = heads.chain(pull.base_ref.as_mut().map(|base| &mut base.target));
    for Commit { id, check_suites, .. } in commits.filter(|_| with_checks) {
        let Some(suites) = check_suites else { continue };
        api.complete(suites, "MoreSuites", id)?;
        for suite in suites.iter_mut() {
            if let Some(runs) = &mut suite.check_runs {
                api.complete(runs, "MoreRuns", &suite.id)?;
            }
        }
    }
    Ok(())
}

/// Just after a push, the branch has moved and the pull request has not yet heard of it.
pub fn head_of(pull: &PullNode) -> &str {
    match &pull.head_ref {
        Some(branch) if !pull.issue.closed && !pull.is_cross_repository => &branch.target.oid,
        _ => &pull.head_ref_oid,
    }
}

/// As much of an item as a listing shows.
pub fn summary(
    issue: &IssueNode,
    pull: Option<&PullNode>,
    default_branch: &str,
    writers: &Writers,
) -> Item {
    Item {
        number: issue.number,
        title: issue.title.clone(),
        body: issue.body.clone(),
        author: writers.person(issue.author.as_ref()),
        status: match pull {
            Some(pull) if pull.merged => ItemStatus::Merged,
            _ if issue.closed => ItemStatus::Closed,
            _ => ItemStatus::Open,
        },
        labels: issue.labels.iter().map(|label| label.name.clone()).collect(),
        created_at: issue.created_at,
        edited_at: edited_at(issue.last_edited_at, &issue.events),
        url: issue.url.clone(),
        default_branch: default_branch.to_owned(),
        pull: pull.map(|pull| Pull {
            branch: pull.head_ref_name.clone(),
            base_branch: pull.base_ref_name.clone(),
            draft: pull.is_draft,
            fork: pull.is_cross_repository,
            editable: pull.is_cross_repository && pull.maintainer_can_modify,
            conflicting: (pull.mergeable != "UNKNOWN").then(|| pull.mergeable == "CONFLICTING"),
            ..Pull::default()
        }),
        ..Item::default()
    }
}

fn edited_at(body: Option<Timestamp>, events: &Page<EventNode>) -> Option<Timestamp> {
    let renames = events.iter().filter_map(|event| match event {
        EventNode::RenamedTitleEvent { created_at } => Some(*created_at),
        EventNode::LabeledEvent { .. } => None,
    });
    renames.chain(body).max()
}

fn labelled(issue: &IssueNode, name: &str, writers: &Writers) -> Option<Labelled> {
    let events = issue.events.iter().filter_map(|event| match event {
        EventNode::LabeledEvent { created_at, actor, label } if label.name == name => {
            Some((*created_at, actor))
        }
        _ => None,
    });
    let (at, actor) = events.last()?;
    writers.person(actor.as_ref()).trusted.then(|| Labelled { label: name.to_owned(), at })
}

fn review_state(text: &Text) -> Option<&str> {
    text.state.as_deref().or(text.pull_request_review.as_ref().map(|review| review.state.as_str()))
}

fn comment(
    kind: &str,
    text: &Text,
    anchor: Option<Anchor>,
    writers: &Writers,
    logins: &[String],
) -> Option<Comment> {
    let person = |who: &Option<Who>| writers.person(who.as_ref());
    let author = person(&text.author);
    // What is hidden or dismissed is no feedback, but the loop's own still holds its state.
    let is_dismissed = kind == "rv" && review_state(text) == Some("DISMISSED");
    if (text.is_minimized || is_dismissed) && !logins.contains(&author.login) {
        return None;
    }
    let event = match review_state(text) {
        Some("PENDING") => return None,
        // Each reply on a line brings an empty review with it.
        Some("COMMENTED") if kind == "rv" && text.body.is_empty() => return None,
        Some("APPROVED") => ReviewEvent::Approve,
        Some("CHANGES_REQUESTED") => ReviewEvent::RequestChanges,
        _ => ReviewEvent::Comment,
    };
    let editor = text.last_edited_at.map(|_| person(&text.editor).login);
    Some(Comment {
        id: format!("{kind}:{}", text.full_database_id),
        body: text.body.clone(),
        // A comment on a line is written before its review is submitted.
        created_at: text.published_at.unwrap_or(text.created_at),
        editor: editor.filter(|editor| *editor != author.login),
        review: (kind == "rv").then_some(event),
        author,
        anchor,
    })
}
