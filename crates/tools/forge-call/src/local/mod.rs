//! The local forge: items in files under the git directory, and branches in the repository itself.

mod standing;
mod store;

use adl_dossier::{
    Anchor, Comment, Item, ItemStatus, Labelled, LinkedIssue, Person, Pull, ReviewEvent, Thread,
};
use adl_git::Repo;
use adl_host::variable;
use anyhow::{Context, Result, ensure};

use crate::forge::{Forge, NewPull, NewReview, Pushed, Reading, Reviewed};

use store::{Record, Store};

const LOOP_LOGIN: &str = "adl[bot]";

/// Who is writing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Actor {
    Loop,
    Person,
}

pub struct Local {
    repo: Repo,
    store: Store,
    actor: Actor,
}

impl Local {
    pub fn open(repo: &Repo, actor: Actor) -> Result<Self> {
        let mut store = Store::at(repo.state_dir()?.join("forge"));
        if actor == Actor::Loop {
            // The loop looks before it posts, and nobody may write in between.
            store.lock()?;
        }
        Ok(Self { repo: repo.clone(), store, actor })
    }

    fn author(&self) -> Result<Person> {
        if self.actor == Actor::Loop {
            return Ok(Person { login: LOOP_LOGIN.into(), bot: true, trusted: false });
        }
        let name = self.repo.ask(["config", "user.name"])?.filter(|name| !name.is_empty());
        let login = name.or_else(|| variable("USER")).unwrap_or_else(|| "you".into());
        Ok(Person { login, bot: false, trusted: true })
    }

    fn records(&self) -> Result<Vec<Record>> {
        self.store.numbers()?.into_iter().map(|number| self.store.load(number)).collect()
    }

    fn new_record(&self, title: &str, body: &str) -> Result<Record> {
        let (title, body, author) = (title.into(), body.into(), self.author()?);
        Ok(Record::new(Item { title, body, author, ..Item::default() }))
    }
}

impl Record {
    fn post(&mut self, kind: &str, author: &Person, body: &str) -> &mut Comment {
        let index = self.comments.len();
        let comment = Comment {
            id: format!("{kind}:{}", index + 1),
            author: author.clone(),
            body: body.to_owned(),
            created_at: self.tick(),
            ..Comment::default()
        };
        self.comments.push(comment);
        &mut self.comments[index]
    }

    fn is_open_for(&self, branch: &str) -> bool {
        self.item.status == ItemStatus::Open
            && self.item.pull.as_ref().is_some_and(|pull| pull.branch == branch)
    }
}

fn thread_of(comments: Vec<Comment>) -> Thread {
    Thread { logins: vec![LOOP_LOGIN.into()], comments }
}

impl Forge for Local {
    fn read(&mut self, number: u64) -> Result<Reading> {
        let Record { mut item, head, comments, .. } = self.store.load(number)?;
        let range = standing::settle(&self.repo, &mut item, head.as_deref())?;
        item.asked_by = variable("ADL_ASKED_BY");
        Ok(Reading { item, thread: thread_of(comments), range })
    }

    fn item(&mut self, number: u64) -> Result<Item> {
        Ok(self.store.load(number)?.item)
    }

    fn thread(&mut self, number: u64) -> Result<Thread> {
        Ok(thread_of(self.store.load(number)?.comments))
    }

    fn default_branch(&mut self) -> Result<String> {
        Ok(standing::default_branch(&self.repo)?.name)
    }

    fn list(&mut self, only_pulls: bool) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for Record { mut item, head, .. } in self.records()? {
            if item.status == ItemStatus::Open && item.pull.is_some() {
                standing::settle(&self.repo, &mut item, head.as_deref())?;
            }
            let is_listed = item.status == ItemStatus::Open && (item.pull.is_some() || !only_pulls);
            items.extend(is_listed.then_some(item));
        }
        Ok(items)
    }

    fn find_issue(&mut self, key: &str, _parent: &Item) -> Result<Option<u64>> {
        let has_key = |item: &Item| {
            item.author.login == LOOP_LOGIN
                && adl_loop::markers::key_of(&item.body).as_deref() == Some(key)
        };
        Ok(self
            .records()?
            .into_iter()
            .map(|record| record.item)
            .find(has_key)
            .map(|item| item.number))
    }

    fn open_issue(&mut self, title: &str, body: &str) -> Result<u64> {
        self.store.add(self.new_record(title, body)?)
    }

    fn open_pull(&mut self, new: &NewPull) -> Result<u64> {
        let tip = |name: &str| {
            let branch = self.repo.branch(name)?;
            branch
                .map(|branch| branch.commit)
                .with_context(|| format!("there is no branch `{name}`"))
        };
        let (head, base_tip) = (tip(new.branch)?, tip(new.base)?);
        let pull = Pull {
            branch: new.branch.into(),
            base_branch: new.base.into(),
            draft: new.issue.is_some(),
            issue: new.issue.map(|number| LinkedIssue { number, ..LinkedIssue::default() }),
            ..Pull::default()
        };
        if let Some(number) = new.issue {
            return self
                .store
                .update(number, |record| {
                    if !record.is_open_for(new.branch) {
                        record.item.pull = Some(pull);
                    }
                    record.head = Some(head);
                })
                .map(|()| number);
        }
        let is_empty = self.repo.is_ancestor(&head, &base_tip)?;
        ensure!(!is_empty, "`{}` has no commit that `{}` lacks", new.branch, new.base);
        self.store.lock()?;
        if let Some(open) = self.records()?.iter().find(|record| record.is_open_for(new.branch)) {
            return Ok(open.item.number);
        }
        let mut record = self.new_record(new.title, new.body)?;
        (record.item.pull, record.head) = (Some(pull), Some(head));
        self.store.add(record)
    }

    fn edit(&mut self, number: u64, title: Option<&str>, body: Option<&str>) -> Result<()> {
        self.store.update(number, |record| {
            record.item.edited_at = Some(record.tick());
            let Item { title: old_title, body: old_body, .. } = &mut record.item;
            for (new, old) in [(title, old_title), (body, old_body)] {
                if let Some(new) = new {
                    new.clone_into(old);
                }
            }
        })
    }

    fn close(&mut self, number: u64) -> Result<()> {
        self.store.update(number, |record| record.item.status = ItemStatus::Closed)
    }

    fn mark_ready(&mut self, number: u64) -> Result<()> {
        self.store.update(number, |record| {
            record.item.pull.iter_mut().for_each(|pull| pull.draft = false);
        })
    }

    fn label(&mut self, number: u64, add: &[String], remove: &[String]) -> Result<()> {
        let by_person = self.actor == Actor::Person;
        self.store.update(number, |record| {
            let stays = |name: &str| !remove.iter().any(|gone| gone.eq_ignore_ascii_case(name));
            record.item.labels.retain(|name| stays(name));
            record.item.labelled.retain(|labelled| stays(&labelled.label));
            for label in add {
                if !record.item.has_label(label) {
                    let labelled = Labelled { label: label.clone(), at: record.tick() };
                    record.item.labels.push(label.clone());
                    record.item.labelled.extend(by_person.then_some(labelled));
                }
            }
        })
    }

    fn comment(&mut self, number: u64, body: &str) -> Result<()> {
        let author = self.author()?;
        self.store.update(number, |record| {
            record.post("ic", &author, body);
        })
    }

    fn rewrite(&mut self, number: u64, id: &str, body: &str) -> Result<()> {
        self.store.update(number, |record| {
            if let Some(comment) = record.comments.iter_mut().find(|comment| comment.id == id) {
                body.clone_into(&mut comment.body);
            }
        })
    }

    fn reply(&mut self, number: u64, first: &str, body: &str) -> Result<()> {
        let author = self.author()?;
        self.store.update(number, |record| {
            let first = record.comments.iter().find(|comment| comment.id == first);
            let anchor = first.and_then(|first| first.anchor.clone());
            record.post("rc", &author, body).anchor = anchor;
        })
    }

    fn resolve(&mut self, number: u64, thread: &str) -> Result<()> {
        self.store.update(number, |record| {
            let anchors = record.comments.iter_mut().filter_map(|comment| comment.anchor.as_mut());
            anchors
                .filter(|anchor| anchor.thread == thread)
                .for_each(|anchor| anchor.resolved = true);
        })
    }

    fn review(&mut self, number: u64, review: &NewReview) -> Result<Reviewed> {
        let author = self.author()?;
        self.store.update(number, |record| {
            record.post("rv", &author, &review.body).review = Some(review.event);
            for line in &review.lines {
                let comment = record.post("rc", &author, &line.body);
                comment.anchor = Some(Anchor {
                    path: line.path.into(),
                    line: Some(line.line),
                    thread: comment.id.clone(),
                    resolved: false,
                    requests_changes: review.event == ReviewEvent::RequestChanges,
                });
            }
        })?;
        Ok(Reviewed::Posted)
    }

    fn keep(&mut self, name: &str, commit: &str) -> Result<()> {
        self.repo.bytes(["update-ref", name, commit]).map(drop)
    }

    fn push(
        &mut self,
        _: &Item,
        branch: &str,
        commit: &str,
        expected: Option<&str>,
    ) -> Result<Pushed> {
        let name = format!("refs/heads/{branch}");
        let local = self.repo.commit(&name)?;
        if local.as_deref() != Some(commit) {
            if self.repo.branch(branch)?.map(|seen| seen.commit).as_deref() != expected {
                return Ok(Pushed::Moved);
            }
            if let Some(path) = self.repo.checked_out_in(branch)? {
                return Ok(Pushed::CheckedOut(path));
            }
            let old = local.as_deref().unwrap_or_default();
            if let Err(error) = self.repo.bytes(["update-ref", "-m", "adl", &name, commit, old]) {
                return if self.repo.commit(&name)? == local {
                    Err(error)
                } else {
                    Ok(Pushed::Moved)
                };
            }
        }
        for open in self.records()?.iter().filter(|record| record.is_open_for(branch)) {
            self.store.update(open.item.number, |record| record.head = Some(commit.into()))?;
        }
        Ok(Pushed::Done)
    }
}
