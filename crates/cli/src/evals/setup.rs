//! Gives a case the commits and the dossier that its stage would have after planning.

use adl_dossier::{
    Bytes, Comment, Dossier, Item, Patch, Person, Plan, Pull, Range, Stage, Task, Thread,
};
use adl_git::{Repo, line, run};
use anyhow::{Context, Result, ensure};

use crate::evals::Case;
use crate::evals::case::Files;

const BRANCH: &str = "main";

impl Case {
    /// `repo` is the user's for a case with `commits`, and else an empty folder to fill.
    pub fn set_up(&self, repo: &Repo) -> Result<Dossier> {
        let mut range = self.commits.clone().map_or_else(|| self.commit_files(repo), Ok)?;
        let stage = self.task.stage();
        let maintainer = Person { login: "maintainer".into(), bot: false, trusted: true };
        let is_issue = matches!(stage, Stage::Validation | Stage::Generation);
        let pull = || Pull {
            branch: "change".into(),
            base_branch: BRANCH.into(),
            issue: self.issue.clone(),
            ..Pull::default()
        };
        let mut dossier = Dossier::default();
        dossier.set(&Item {
            number: 1,
            title: self.title.clone(),
            body: self.body.clone(),
            author: maintainer.clone(),
            default_branch: BRANCH.into(),
            pull: (!is_issue).then(pull),
            ..Item::default()
        });
        if let Some(base) = range.base.as_ref().filter(|_| !is_issue) {
            dossier.set_diff(repo.diff(base, &range.head)?);
        }
        if !self.comments.is_empty() {
            let comment = |body: &String| Comment {
                author: maintainer.clone(),
                body: body.clone(),
                ..Comment::default()
            };
            dossier.set(&Thread {
                logins: Vec::new(),
                comments: self.comments.iter().map(comment).collect(),
            });
        }
        // Here the change is a candidate for the guardrails, on top of the base.
        if self.task == Task::Permission {
            let (base, commit) = (
                range.base_tip.clone(),
                std::mem::replace(&mut range.head, range.base_tip.clone()),
            );
            dossier.set(&Patch {
                diff: Bytes(repo.diff(&base, &commit)?),
                base,
                commit,
                ..Patch::default()
            });
        }
        dossier.set(&range);
        dossier.set(&self.findings);
        dossier.set(&Plan {
            stage,
            comments: self.comments.clone(),
            run: "eval".into(),
            seq: 1,
            ..Plan::default()
        });
        Ok(dossier)
    }

    /// Fails unless everything that the case needs is here, before any model is paid.
    pub fn check_needs(&self, repo: &Repo) -> Result<()> {
        for commit in self.commit_ids() {
            ensure!(
                repo.commit(commit).is_ok_and(|found| found.is_some()),
                "commit {commit} is not here; run in the case's repository, or fetch the commit"
            );
        }
        if let Some(program) = &self.needs {
            let path = std::env::var_os("PATH").unwrap_or_default();
            let found = std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
            ensure!(found, "its hidden test needs {program}; install it, or name other cases");
        }
        Ok(())
    }

    /// Keeps git from collecting the case's commits once their branch is gone.
    pub fn pin_commits(&self, repo: &Repo) -> Result<()> {
        self.commit_ids().try_for_each(|id| {
            let commit = repo.commit(id)?.with_context(|| format!("commit {id} is not here"))?;
            repo.bytes(["update-ref", &format!("refs/adl/evals/{commit}"), &commit]).map(drop)
        })
    }

    fn commit_ids(&self) -> impl Iterator<Item = &String> {
        let ids = self
            .commits
            .iter()
            .flat_map(|range| [&range.head, &range.base_tip].into_iter().chain(&range.base));
        ids.filter(|id| !id.is_empty())
    }

    fn commit_files(&self, repo: &Repo) -> Result<Range> {
        repo.bytes(["init", "--quiet", "--template=", "--initial-branch", BRANCH])?;
        let base = commit(repo, &self.before, &[])?;
        repo.bytes(["update-ref", "HEAD", &base])?;
        for path in &self.deleted {
            repo.bytes(["update-index", "--force-remove", "--", path])?;
        }
        let head = if self.after.is_empty() && self.deleted.is_empty() {
            base.clone()
        } else {
            commit(repo, &self.after, &[&base])?
        };
        Ok(Range { base: Some(base.clone()), head, base_tip: base })
    }
}

/// Adds the files to the index alone, so that git judges their paths and nothing is written to one.
fn commit(repo: &Repo, files: &Files, parents: &[&str]) -> Result<String> {
    for (path, text) in files {
        let blob =
            line(&run(&mut repo.command(["hash-object", "-w", "--stdin"]), text.as_bytes())?);
        repo.bytes(["update-index", "--add", "--cacheinfo", &format!("100644,{blob},{path}")])?;
    }
    repo.commit_tree(&repo.text(["write-tree"])?, parents, "Change")
}
