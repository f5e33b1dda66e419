//! Which fixes are replayed. The rule looks at no outcome.

use std::path::PathBuf;

use adl_ecosystems::{Class, by_convention, is_code};
use adl_git::Repo;
use anyhow::{Context, Result};
use serde::Deserialize;

/// One entry of the plan.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    pub name: String,
    pub repository: PathBuf,
    /// SWE-bench's instances as JSON, of which those whose `repo` is `name` are taken. Without it,
    /// the fixes come from the history.
    instances: Option<PathBuf>,
    /// How many fixes with a working environment are wanted.
    pub count: usize,
    /// The project's `review-evidence.yaml`. `{case}` stands for the case's id, and `{tests}` for the
    /// test files that the fix edits and the folders in which it adds one.
    pub evidence: String,
}

pub struct Case {
    pub id: String,
    pub base: String,
    pub issue: String,
    pub patch: Vec<u8>,
}

#[derive(Deserialize)]
struct Instance {
    instance_id: String,
    repo: String,
    base_commit: String,
    problem_statement: String,
    patch: String,
    test_patch: String,
}

impl Project {
    /// Newest first.
    pub fn cases(&self) -> Result<Vec<Case>> {
        let Some(path) = &self.instances else { return self.fixes_in_history() };
        let text =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut instances: Vec<Instance> = serde_json::from_slice(&text)?;
        instances.retain(|instance| instance.repo == self.name);
        let number = |id: &str| id.rsplit('-').next().and_then(|it| it.parse::<u64>().ok());
        instances.sort_by_key(|instance| std::cmp::Reverse(number(&instance.instance_id)));
        let case = |it: Instance| Case {
            id: it.instance_id,
            base: it.base_commit,
            issue: it.problem_statement,
            patch: (it.patch + &it.test_patch).into_bytes(),
        };
        Ok(instances.into_iter().map(case).collect())
    }

    /// The commits whose subject has "fix" in it, and that change both source and tests.
    fn fixes_in_history(&self) -> Result<Vec<Case>> {
        let repo = Repo::at(&self.repository);
        let log = repo.text(["log", "--min-parents=1", "--max-parents=1", "--format=%H %s"])?;
        let subjects = log.lines().filter_map(|line| line.split_once(' '));
        let mut cases = Vec::new();
        for (id, _) in subjects.filter(|(_, subject)| subject.to_lowercase().contains("fix")) {
            let base = repo.text(["rev-parse", &format!("{id}^")])?;
            let paths = repo.changed_paths(&base, id)?;
            let has = |class| paths.iter().any(|it| is_code(it) && by_convention(it) == class);
            if has(Class::Src) && has(Class::Test) {
                cases.push(Case {
                    id: format!("{}-{id:.8}", self.name.replace('/', "__")),
                    issue: repo.text(["log", "-1", "--format=%B", id])?,
                    patch: repo.bytes(["diff", "--binary", &base, id])?,
                    base,
                });
            }
        }
        Ok(cases)
    }
}

impl Case {
    /// A check has to run on the base too, where a new file is not there to be named.
    pub fn tests(&self) -> Result<String> {
        let files = adl_diff::parse(&self.patch)?;
        let tests = files
            .iter()
            .filter(|file| is_code(file.path()) && by_convention(file.path()) == Class::Test);
        let mut places: Vec<&str> = tests
            .map(|file| match file.status {
                adl_diff::Status::Modified => file.path(),
                _ => adl_text::paths::folder_of(file.path()),
            })
            .collect();
        places.sort_unstable();
        places.dedup();
        Ok(places.join(" "))
    }
}
