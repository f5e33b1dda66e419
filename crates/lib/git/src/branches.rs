//! Finds the default branch and the branches that are checked out.

use anyhow::Result;

use crate::Repo;

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub name: String,
    pub commit: String,
}

struct Ref {
    name: String,
    commit: String,
    /// The ref that a symbolic one leads to, else empty.
    target: String,
}

const USUAL_NAMES: [&str; 4] = ["main", "master", "trunk", "develop"];
const ORIGIN: &str = "refs/remotes/origin/";

impl Repo {
    /// The branch named by `ADL_DEFAULT_BRANCH`, else by `origin/HEAD`, else one with a usual name,
    /// else the oldest branch of a repository with no remote. The local branch wins over origin's.
    pub fn default_branch(&self) -> Result<Option<Branch>> {
        if let Some(name) = std::env::var("ADL_DEFAULT_BRANCH").ok().filter(|name| !name.is_empty())
        {
            return self.branch(&name);
        }
        let remote = USUAL_NAMES.iter().chain(&["HEAD"]).map(|name| format!("{ORIGIN}{name}"));
        let refs = self.refs("refname", remote.chain(["refs/heads".to_owned()]))?;
        let origins = find(&refs, &format!("{ORIGIN}HEAD")).and_then(|head| {
            let name = head.target.strip_prefix(ORIGIN)?.to_owned();
            Some(Branch { name, commit: head.commit.clone() })
        });
        if let Some(origins) = origins {
            return Ok(find_branch(&refs, &origins.name).or(Some(origins)));
        }
        match USUAL_NAMES.iter().find_map(|name| find_branch(&refs, name)) {
            Some(branch) => Ok(Some(branch)),
            None => self.oldest_branch_without_remote(),
        }
    }

    /// A branch by its short name: the local one, else origin's.
    pub fn branch(&self, name: &str) -> Result<Option<Branch>> {
        Ok(find_branch(&self.refs("refname", spellings(name))?, name))
    }

    /// By its full name.
    pub fn has_ref(&self, name: &str) -> Result<bool> {
        Ok(self.ask(["show-ref", "--quiet", "--verify", name])?.is_some())
    }

    /// `None` on a detached head.
    pub fn current_branch(&self) -> Result<Option<String>> {
        self.ask(["symbolic-ref", "--quiet", "--short", "HEAD"])
    }

    /// The work tree that has this branch checked out, if any does.
    pub fn checked_out_in(&self, branch: &str) -> Result<Option<String>> {
        let name = format!("refs/heads/{branch}");
        let path = self.text(["for-each-ref", "--format=%(worktreepath)", &name])?;
        Ok(Some(path.trim().to_owned()).filter(|path| !path.is_empty()))
    }

    fn oldest_branch_without_remote(&self) -> Result<Option<Branch>> {
        let refs =
            self.refs("committerdate", ["refs/heads".to_owned(), "refs/remotes".to_owned()])?;
        // In a clone, the only branch may well be someone's pull request.
        if refs.iter().any(|found| found.name.starts_with("refs/remotes/")) {
            return Ok(None);
        }
        let branch = |found: Ref| {
            Some(Branch {
                name: found.name.strip_prefix("refs/heads/")?.into(),
                commit: found.commit,
            })
        };
        Ok(refs
            .into_iter()
            .filter_map(branch)
            .find(|branch| !adl_dossier::is_loop_branch(&branch.name)))
    }

    fn refs(&self, order: &str, patterns: impl IntoIterator<Item = String>) -> Result<Vec<Ref>> {
        let format = "--format=%(refname) %(objectname) %(symref)";
        let args = ["for-each-ref", "--sort", order, format].map(String::from);
        let listing = self.text(args.into_iter().chain(patterns))?;
        let parse = |line: &str| {
            let mut fields = line.split(' ').map(String::from);
            Some(Ref { name: fields.next()?, commit: fields.next()?, target: fields.next()? })
        };
        Ok(listing.lines().filter_map(parse).collect())
    }
}

fn find<'r>(refs: &'r [Ref], full_name: &str) -> Option<&'r Ref> {
    refs.iter().find(|found| found.name == full_name)
}

fn find_branch(refs: &[Ref], name: &str) -> Option<Branch> {
    let found = spellings(name).iter().find_map(|full_name| find(refs, full_name))?;
    Some(Branch { name: name.to_owned(), commit: found.commit.clone() })
}

fn spellings(name: &str) -> [String; 2] {
    [format!("refs/heads/{name}"), format!("{ORIGIN}{name}")]
}
