//! Writes that make something new. After an unclear failure, each looks before it tries again.

use std::thread::sleep;

use adl_dossier::{ReviewEvent, Timestamp};
use adl_host::{Event, variable};
use adl_http::Method;
use anyhow::{Result, bail};
use jiff::SignedDuration;
use serde::Deserialize;
use serde_json::{Value, json};

use super::GitHub;
use super::nodes::BranchAnswer;
use super::transport::{ATTEMPTS, Effect, Reply, Request, Unconfirmed};
use super::trust::Writers;
use super::view::View;
use crate::forge::{NewPull, NewReview, Reviewed};

pub const ACTIONS_SETTING: &str = "turn on \"Allow GitHub Actions to create and approve pull requests\" \
     under Settings > Actions > General";

enum Created<T> {
    Answered(Reply),
    /// No answer came, but it is there.
    Found(T),
}

#[derive(Deserialize)]
pub struct RestIssue {
    pub number: u64,
    #[serde(default)]
    pub title: String,
    pub body: Option<String>,
    pull_request: Option<Value>,
}

impl GitHub {
    fn create<T>(
        &mut self,
        request: &Request,
        look: impl Fn(&mut Self) -> Result<Option<T>>,
    ) -> Result<Created<T>> {
        let mut attempt = 0;
        loop {
            let error = match self.api.transport.send(request) {
                Err(error) if error.is::<Unconfirmed>() => error,
                reply => return reply.map(Created::Answered),
            };
            Event::warn("retry", format!("{error}; looking whether it arrived")).emit();
            sleep(adl_http::backoff(attempt + 1));
            if let Some(found) = look(self)? {
                return Ok(Created::Found(found));
            }
            attempt += 1;
            if attempt == ATTEMPTS {
                bail!("{error} (tried {ATTEMPTS} times)");
            }
        }
    }

    fn creation(&self, path: &[&str], body: Value) -> Request {
        self.api.request(Effect::Create, Method::POST, path, Some(body))
    }

    /// Posts a comment, a reply or a review on an item. `None` is success.
    pub(super) fn post(
        &mut self,
        number: u64,
        path: &[&str],
        fields: Value,
    ) -> Result<Option<Reply>> {
        let body = fields["body"].as_str().unwrap_or_default().trim().to_owned();
        let copies = |view: &View| {
            let comments = view.thread(&Writers::default(), &[]).comments.into_iter();
            comments.filter(|it| it.author.login == view.viewer && it.body.trim() == body).count()
        };
        let before = copies(self.last_view(number)?);
        let look = |forge: &mut Self| Ok((copies(forge.view(number)?) > before).then_some(()));
        Ok(match self.create(&self.creation(path, fields), look)? {
            Created::Answered(reply) if !reply.is_success() => Some(reply),
            _ => None,
        })
    }

    pub(super) fn create_review(&mut self, number: u64, review: &NewReview) -> Result<Reviewed> {
        let comments = review.lines.iter().map(|at| {
            let mut fields =
                json!({"path": at.path, "line": at.line, "side": "RIGHT", "body": at.body});
            if let Some(start) = at.start_line {
                (fields["start_line"], fields["start_side"]) = (json!(start), json!("RIGHT"));
            }
            fields
        });
        let fields = json!({
            "commit_id": review.head,
            "event": review.event,
            "body": review.body,
            "comments": comments.collect::<Vec<_>>(),
        });
        let is_formal = review.event != ReviewEvent::Comment;
        Ok(match self.post(number, &["pulls", &number.to_string(), "reviews"], fields)? {
            Some(reply) if is_formal && reply.says("own pull request") => Reviewed::EventRefused(
                "GitHub lets no account approve, or request changes on, its own pull request, so \
                 this is a comment and the label carries the verdict. For a formal review, set \
                 `AI_PR_TOKEN`, so that another account opens the pull request."
                    .into(),
            ),
            Some(reply) if is_formal && reply.says("not permitted") => {
                Reviewed::EventRefused(format!(
                    "This is a comment, and the label carries the verdict. For a formal approval, \
                 {ACTIONS_SETTING}."
                ))
            }
            Some(reply) if reply.status == 422 && !review.lines.is_empty() => {
                Reviewed::LinesRefused
            }
            Some(reply) => return reply.check().map(|()| Reviewed::Posted),
            None => Reviewed::Posted,
        })
    }

    pub(super) fn issues_by(&mut self, login: &str, since: Timestamp) -> Result<Vec<RestIssue>> {
        let query = [("creator", login), ("state", "all"), ("since", &format!("{since:.0}"))];
        let issues = self.api.pages::<Vec<RestIssue>>(&["issues"], &query)?.into_iter().flatten();
        Ok(issues.filter(|issue| issue.pull_request.is_none()).collect())
    }

    pub(super) fn create_issue(&mut self, title: &str, body: &str) -> Result<u64> {
        // The margin allows for a clock that is ahead of GitHub's.
        let since = Timestamp::now() - SignedDuration::from_mins(5);
        let look = |forge: &mut Self| {
            let viewer = forge.repository()?.viewer.login;
            let is_it = |issue: &RestIssue| {
                issue.title == title
                    && issue.body.as_deref().unwrap_or_default().trim() == body.trim()
            };
            Ok(forge.issues_by(&viewer, since)?.into_iter().find(is_it))
        };
        match self
            .create(&self.creation(&["issues"], json!({"title": title, "body": body})), look)?
        {
            Created::Answered(reply) => Ok(reply.json::<RestIssue>()?.number),
            Created::Found(issue) => Ok(issue.number),
        }
    }

    pub(super) fn create_pull(&mut self, new: &NewPull) -> Result<u64> {
        let look = |forge: &mut Self| {
            let variables = forge.api.in_repository(json!({"branch": new.branch}));
            let answer: BranchAnswer = forge.api.query("PullsOfBranch", variables)?.parse()?;
            Ok(answer.repository.pull_requests.outside_forks())
        };
        if let Some(number) = look(self)? {
            return Ok(number);
        }
        let body = match new.issue.map(|issue| format!("Closes #{issue}")) {
            // First, where no unclosed code block can hide it.
            Some(closes) if !new.body.lines().any(|line| line.trim_end_matches('.') == closes) => {
                format!("{closes}\n\n{}", new.body)
            }
            _ => new.body.to_owned(),
        };
        let mut draft = new.issue.is_some();
        loop {
            let fields = json!({
                "title": new.title, "body": body, "head": new.branch, "base": new.base, "draft": draft,
            });
            // With this token the repository's own CI starts without waiting for a click.
            let request =
                Request { token: variable("AI_PR_TOKEN"), ..self.creation(&["pulls"], fields) };
            let reply = match self.create(&request, look)? {
                Created::Found(number) => return Ok(number),
                Created::Answered(reply) => reply,
            };
            if reply.says("already exists")
                && let Some(number) = look(self)?
            {
                return Ok(number);
            } else if draft && reply.status == 422 {
                // Not every plan has drafts. Any other cause comes up again.
                draft = false;
            } else if reply.says("not permitted to create") {
                let (site, NewPull { base, branch, .. }) = (&self.api.site, new);
                bail!(
                    "the work is on `{branch}`, but Actions may not open pull requests here\n  \
                     help: open it at {}/{}/compare/{base}...{branch}; for next time, {ACTIONS_SETTING}",
                    site.server,
                    site.slug()
                );
            } else {
                return Ok(reply.json::<RestIssue>()?.number);
            }
        }
    }
}
