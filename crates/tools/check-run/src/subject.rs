//! The commit under test, what it changes, and which checks that calls for.

use adl_config::{Check, ReviewEvidence};
use adl_dossier::{Patch, Range};
use adl_ecosystems::{
    Class, by_convention, check_config_kind, glob_set, is_manifest, is_package_manager_settings,
};
use adl_exec::Author;
use adl_git::Repo;
use adl_runner::{Run, unreadable};
use anyhow::{Context, Result};

pub(crate) struct Subject {
    pub commit: String,
    pub patch: Option<Patch>,
    pub author: Author,
    range: Option<Range>,
}

#[derive(Default)]
pub(crate) struct Selection<'a> {
    /// The merge base, unless there is none or it is the commit itself.
    pub base: Option<String>,
    changed: Vec<String>,
    pub checks: Vec<(&'a str, &'a Check)>,
}

impl Subject {
    pub fn of(run: &Run) -> Result<Self> {
        let (patch, range) = (run.dossier.get::<Patch>()?, run.dossier.get::<Range>()?);
        let named = match (&patch, &range) {
            (Some(patch), _) => &patch.commit,
            (None, Some(range)) => &range.head,
            (None, None) => "HEAD",
        };
        let is_id = matches!(named.len(), 40 | 64) && named.bytes().all(|b| b.is_ascii_hexdigit());
        let commit = if is_id { Some(named.to_owned()) } else { run.repo.commit(named)? };
        let commit = commit.ok_or_else(|| unreadable(format!("`{named}` is not a commit here")))?;
        Ok(Self { commit, patch, range, author: Author::of(&run.dossier)? })
    }

    pub fn select<'a>(&self, repo: &Repo, config: &'a ReviewEvidence) -> Result<Selection<'a>> {
        if config.checks.is_empty() && config.ci_checks.is_empty() {
            return Ok(Selection::default());
        }
        let base = self.merge_base(repo)?.filter(|base| *base != self.commit);
        let changed = base.as_ref().map(|base| repo.changed_paths(base, &self.commit));
        let changed = changed.transpose()?.unwrap_or_default();
        let mut checks = Vec::new();
        for (name, check) in &config.checks {
            let place = || format!("review-evidence.yaml: checks.{name}.paths");
            let paths = glob_set(&check.paths).with_context(place).map_err(unreadable)?;
            if check.paths.is_empty()
                || base.is_none()
                || changed.iter().any(|path| paths.is_match(path))
            {
                checks.push((name.as_str(), check));
            }
        }
        Ok(Selection { base, changed, checks })
    }

    /// The commit whose tests the change answers to, and whether all since then is a machine's.
    /// A person's tests bind a machine; the loop's own, earlier in its branch, do not.
    pub fn tests_from(&self, repo: &Repo, base: &str) -> Result<(String, bool)> {
        let head = self.patch.as_ref().map_or(&self.commit, |patch| &patch.base);
        let format = "--format=%H%x00%ae%x00%P";
        let log = repo.text(["log", "--first-parent", format, &format!("{base}..{head}"), "--"])?;
        let commits: Vec<Vec<&str>> = log.lines().map(|line| line.split('\0').collect()).collect();
        let is_persons = |commit: &Vec<&str>| commit.get(1) != Some(&adl_git::AUTHOR.1);
        let is_merge = |commit: &Vec<&str>| commit.get(2).is_some_and(|it| it.contains(' '));
        let has_own_commit = self.patch.is_some() || !commits.is_empty();
        if !commits.iter().any(is_persons) {
            return Ok((base.into(), has_own_commit));
        }
        let last = commits.iter().find(|commit| is_persons(commit) || is_merge(commit));
        Ok(match last.map(|commit| commit[0]).filter(|last| *last != self.commit) {
            Some(last) => (last.into(), true),
            None => (base.into(), false),
        })
    }

    fn merge_base(&self, repo: &Repo) -> Result<Option<String>> {
        match (&self.patch, &self.range) {
            (Some(Patch { merged: Some(incoming), .. }), _) => repo.commit(incoming),
            (_, Some(range)) => range.base.as_ref().map_or(Ok(None), |base| repo.commit(base)),
            (Some(patch), None) => repo.commit(&patch.base),
            (None, None) => match repo.default_branch()? {
                Some(default) => repo.merge_base(&default.commit, &self.commit),
                None => Ok(None),
            },
        }
    }
}

/// A command may list the test files that it runs. They are judged test by test.
fn is_test_code(path: &str) -> bool {
    by_convention(path) == Class::Test && adl_syntax::Language::of(path).is_some()
}

impl Selection<'_> {
    /// Changed files that could make a check pass without testing anything.
    pub fn controlling_files(&self, config: &ReviewEvidence) -> Vec<String> {
        let commands = self.checks.iter().map(|(_, check)| &check.command).chain(&config.setup);
        let words =
            commands.flat_map(|command| command.0.split([' ', '\n', ';', '&', '|', '"', '\'']));
        let named: Vec<&str> = words.map(|word| word.trim_start_matches("./")).collect();
        let controls = |path: &&String| {
            (named.contains(&path.as_str()) && !is_test_code(path))
                || check_config_kind(path).is_some()
                || is_manifest(path)
                || is_package_manager_settings(path)
                || (!config.ci_checks.is_empty() && path.starts_with(".github/workflows/"))
        };
        self.changed.iter().filter(controls).cloned().collect()
    }
}
