//! GitHub and Enterprise Server as a forge: GraphQL to read, REST to write, git for the code.

mod api;
mod checks;
mod create;
mod nodes;
mod remote;
mod setup;
mod site;
mod transport;
mod trust;
mod view;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use adl_config::Label;
use adl_dossier::{Item, ItemStatus, Range, Stage, Thread};
use adl_git::Repo;
use adl_host::{Event, variable};
use adl_http::Method;
use anyhow::{Context, Result, ensure};
use serde_json::{Map, json};

use crate::forge::{Forge, NewPull, NewReview, Probe, Pushed, Reading, Reviewed};
use api::Api;
use nodes::{IssueNode, PullNode, RepositoryAnswer};
use site::Site;
use trust::Writers;
use view::View;

pub struct GitHub {
    repo: Repo,
    api: Api,
    /// Logins that the loop posts under, besides Actions' and the token's own.
    logins: Vec<String>,
    /// Each item as last read, with the number of writes made by then.
    views: HashMap<u64, (u32, View)>,
}

/// Brings a range's commits into a fresh checkout. It needs git's access only, and no API call.
pub fn fetch(repo: &Repo, range: &Range) -> Result<()> {
    remote::bring(repo, &Site::find(repo)?.remote, &range.head, &range.base_tip).map(drop)
}

impl GitHub {
    pub fn connect(repo: &Repo, logins: Vec<String>) -> Result<Self> {
        let api = Api::new(Site::find(repo)?)?;
        Ok(Self { repo: repo.clone(), api, logins, views: HashMap::new() })
    }

    /// The item as it stands after this process's writes.
    fn view(&mut self, number: u64) -> Result<&View> {
        let writes = self.api.transport.writes;
        self.views.retain(|&other, (seen, _)| other != number || *seen == writes);
        self.last_view(number)
    }

    fn last_view(&mut self, number: u64) -> Result<&View> {
        Ok(match self.views.entry(number) {
            Entry::Occupied(known) => &known.into_mut().1,
            Entry::Vacant(unknown) => {
                &unknown.insert((self.api.transport.writes, View::load(&mut self.api, number)?)).1
            }
        })
    }

    fn repository(&mut self) -> Result<RepositoryAnswer> {
        self.api.query("Repository", self.api.in_repository(json!({})))?.parse()
    }

    fn range(&self, view: &View) -> Result<Range> {
        let (head, base_tip) = match view.node.pull() {
            None => (view.default_branch.target.oid.as_str(), &view.default_branch.target.oid),
            Some(pull) => {
                // After a merge the branch's tip holds the change, and the diff would be empty.
                let tip = pull.base_ref.as_ref().filter(|_| !pull.issue.closed);
                (view::head_of(pull), tip.map_or(&pull.base_ref_oid, |base| &base.target.oid))
            }
        };
        let base = remote::bring(&self.repo, &self.api.site.remote, head, base_tip)?;
        Ok(Range { base, head: head.to_owned(), base_tip: base_tip.clone() })
    }
}

/// The number in `ic:N` or `rc:N`.
fn id_number(id: &str) -> &str {
    id.split_once(':').map_or(id, |(_, number)| number)
}

impl Forge for GitHub {
    fn read(&mut self, number: u64) -> Result<Reading> {
        let view = View::load(&mut self.api, number)?;
        if let Some(cause) = &view.checks_hidden {
            let help = "give the token `actions`, `checks` and `statuses`: read";
            Event::warn("checks_hidden", format!("CI results are unknown ({cause}); {help}"))
                .emit();
        }
        let asker = variable("ADL_ASKED_BY").filter(|login| !login.ends_with("[bot]"));
        let mut people = view.people();
        people.extend(asker.clone());
        let writers = Writers::among(&mut self.api, people)?;
        let (mut item, range) = (view.item(&writers), self.range(&view)?);
        item.asked_by = asker.filter(|login| writers.has(login));
        let is_open = item.status == ItemStatus::Open && range.base.is_some();
        if let Some(pull) = item.pull.as_mut().filter(|pull| is_open && pull.conflicting.is_none())
        {
            // GitHub is still working it out, and git can tell now.
            let merged = crate::commits::merged_tree(&self.repo, &range.base_tip, &range.head)?;
            pull.conflicting = Some(merged.is_none());
        }
        Ok(Reading { item, thread: view.thread(&writers, &self.logins), range })
    }

    fn item(&mut self, number: u64) -> Result<Item> {
        Ok(self.view(number)?.item(&Writers::default()))
    }

    fn thread(&mut self, number: u64) -> Result<Thread> {
        let logins = self.logins.clone();
        Ok(self.view(number)?.thread(&Writers::default(), &logins))
    }

    fn list(&mut self, only_pulls: bool) -> Result<Vec<Item>> {
        let default = self.default_branch()?;
        let summary = |issue, pull| view::summary(issue, pull, &default, &Writers::default());
        let pulls = self.api.all::<PullNode>("OpenPulls")?;
        let issues = if only_pulls {
            Default::default()
        } else {
            self.api.all::<IssueNode>("OpenIssues")?
        };
        let mut items: Vec<_> = pulls.iter().map(|pull| summary(&pull.issue, Some(pull))).collect();
        items.extend(issues.iter().map(|issue| summary(issue, None)));
        items.sort_by_key(|item| item.number);
        Ok(items)
    }

    fn default_branch(&mut self) -> Result<String> {
        let branch = self.repository()?.repository.default_branch_ref;
        Ok(branch.context("the repository has no commits")?.name)
    }

    fn find_issue(&mut self, key: &str, parent: &Item) -> Result<Option<u64>> {
        for login in self.thread(parent.number)?.logins {
            let mut issues = self.issues_by(&login, parent.created_at)?.into_iter();
            let has_key = |body: &str| adl_loop::markers::key_of(body).as_deref() == Some(key);
            if let Some(issue) = issues.find(|issue| issue.body.as_deref().is_some_and(has_key)) {
                return Ok(Some(issue.number));
            }
        }
        Ok(None)
    }

    fn open_issue(&mut self, title: &str, body: &str) -> Result<u64> {
        self.create_issue(title, body)
    }

    fn open_pull(&mut self, pull: &NewPull) -> Result<u64> {
        self.create_pull(pull)
    }

    fn edit(&mut self, number: u64, title: Option<&str>, body: Option<&str>) -> Result<()> {
        let fields = [("title", title), ("body", body)].into_iter();
        let fields: Map<_, _> =
            fields.filter_map(|(key, text)| Some((key.into(), text?.into()))).collect();
        self.api.set(Method::PATCH, &["issues", &number.to_string()], Some(fields.into()))?.check()
    }

    fn close(&mut self, number: u64) -> Result<()> {
        let fields = json!({"state": "closed"});
        self.api.set(Method::PATCH, &["issues", &number.to_string()], Some(fields))?.check()
    }

    fn mark_ready(&mut self, number: u64) -> Result<()> {
        let draft = self.last_view(number)?.node.pull().filter(|pull| pull.is_draft);
        let Some(id) = draft.map(|pull| pull.issue.id.clone()) else { return Ok(()) };
        // The verdict stands without it, so the labels that follow must not be lost.
        if let Some(fault) =
            self.api.mutate("MarkReady", &id, variable("AI_PR_TOKEN"))?.errors.first()
        {
            let message =
                format!("#{number} is still a draft ({}); mark it ready yourself", fault.message);
            Event::warn("still_draft", message).emit();
        }
        Ok(())
    }

    fn label(&mut self, number: u64, add: &[String], remove: &[String]) -> Result<()> {
        let (item, number) = (self.item(number)?, number.to_string());
        let missing: Vec<_> = add.iter().filter(|label| !item.has_label(label)).collect();
        if !missing.is_empty() {
            let fields = json!({"labels": missing});
            self.api.set(Method::POST, &["issues", &number, "labels"], Some(fields))?.check()?;
        }
        for label in remove.iter().filter(|label| item.has_label(label) && !add.contains(label)) {
            let reply =
                self.api.set(Method::DELETE, &["issues", &number, "labels", label], None)?;
            if reply.status != 404 {
                reply.check()?;
            }
        }
        Ok(())
    }

    fn comment(&mut self, number: u64, body: &str) -> Result<()> {
        let path = ["issues", &number.to_string(), "comments"];
        self.post(number, &path, json!({"body": body}))?.map_or(Ok(()), |refusal| refusal.check())
    }

    fn rewrite(&mut self, _number: u64, comment: &str, body: &str) -> Result<()> {
        let path = ["issues", "comments", id_number(comment)];
        self.api.set(Method::PATCH, &path, Some(json!({"body": body})))?.check()
    }

    fn reply(&mut self, number: u64, first: &str, body: &str) -> Result<()> {
        let path = ["pulls", &number.to_string(), "comments", id_number(first), "replies"];
        self.post(number, &path, json!({"body": body}))?.map_or(Ok(()), |refusal| refusal.check())
    }

    fn resolve(&mut self, _number: u64, thread: &str) -> Result<()> {
        if let Some(fault) = self.api.mutate("Resolve", thread, None)?.errors.first() {
            let message = format!(
                "a review thread stays open ({}); that needs `contents: write`",
                fault.message
            );
            Event::warn("unresolved", message).emit();
        }
        Ok(())
    }

    fn review(&mut self, number: u64, review: &NewReview) -> Result<Reviewed> {
        self.create_review(number, review)
    }

    fn push(
        &mut self,
        item: &Item,
        branch: &str,
        commit: &str,
        expected: Option<&str>,
    ) -> Result<Pushed> {
        let mut target = self.api.site.remote.clone();
        if let Some(pull) = item.pull.as_ref().filter(|pull| pull.fork) {
            ensure!(pull.editable, "the fork does not let maintainers push to `{branch}`");
            let server = self.api.site.server.clone();
            let fork = self
                .last_view(item.number)?
                .node
                .pull()
                .and_then(|pull| pull.head_repository.as_ref());
            target = format!("{server}/{}.git", fork.context("the fork is gone")?.name_with_owner);
        }
        remote::push(&self.repo, &target, branch, commit, expected)
    }

    fn keep(&mut self, name: &str, commit: &str) -> Result<()> {
        remote::set_ref(&self.repo, &self.api.site.remote, name, commit)
    }

    fn bring(&mut self, commit: &str, head: &str) -> Result<()> {
        remote::bring(&self.repo, &self.api.site.remote, commit, head).map(drop)
    }

    fn define_labels(
        &mut self,
        labels: &[&Label],
        update: bool,
        dry_run: bool,
    ) -> Result<Vec<String>> {
        self.set_up_labels(labels, update, dry_run)
    }

    fn probe(&mut self, labels: &[&Label]) -> Result<Vec<Probe>> {
        self.probe_settings(labels)
    }

    /// Sent again after an unclear failure: a second run finds nothing to do, a lost one stalls.
    fn dispatch(&mut self, stage: Stage, number: u64, default_branch: &str) -> Result<()> {
        let file = format!("adl-{}.yml", stage.command());
        let fields = json!({"ref": default_branch, "inputs": {"number": number.to_string()}});
        let reply = self.api.set(
            Method::POST,
            &["actions", "workflows", &file, "dispatches"],
            Some(fields),
        )?;
        reply.check().with_context(|| {
            format!("cannot start {file}; it must be on `{default_branch}`, and the job needs `actions: write`")
        })
    }
}
