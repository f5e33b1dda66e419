//! The checks on any commit, run only if their results are not kept.

use std::collections::HashMap;

use adl_dossier::CheckResult::{Fail, Pass};
use adl_git::Repo;
use anyhow::Result;

use crate::commands::{CheckRunner, Checks, RunResult, is_setup};
use crate::kept::KeptResults;
use crate::runners::Pick;

pub(crate) struct Suite<'a> {
    pub runner: CheckRunner<'a>,
    pub kept: KeptResults,
    pub checks: Checks<'a>,
    repo: &'a Repo,
    fingerprint: String,
    /// This process's runs, with those that are never kept, such as a timeout.
    done: HashMap<String, RunResult>,
}

/// One run of the checks.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub commit: &'a str,
    /// Empty for all tests.
    pub only: &'a [Pick],
    /// The checks after this many are not needed.
    pub checks: usize,
    /// Tells a rerun from the run that it repeats.
    pub attempt: u8,
}

impl<'a> Request<'a> {
    pub fn of(commit: &'a str, only: &'a [Pick]) -> Self {
        Self { commit, only, checks: usize::MAX, attempt: 0 }
    }

    fn whole(self) -> Self {
        Self { only: &[], ..self }
    }
}

impl<'a> Suite<'a> {
    pub fn new(
        repo: &'a Repo,
        runner: CheckRunner<'a>,
        kept: KeptResults,
        checks: Checks<'a>,
    ) -> Self {
        let scripts: Vec<&str> = checks.iter().map(|(_, check)| &*check.command.0).collect();
        let fingerprint = runner.scratch.fingerprint(&scripts);
        Self { runner, kept, checks, repo, fingerprint, done: HashMap::new() }
    }

    /// At least the tests that are asked for: a whole run that is kept will do.
    pub fn at_least(&mut self, request: Request) -> Result<Vec<RunResult>> {
        match self.find(request.whole())? {
            Some(whole) => Ok(whole),
            None => self.exactly(request),
        }
    }

    /// The same for a commit that other items start from too, and may be running now.
    pub fn shared(&mut self, request: Request) -> Result<Vec<RunResult>> {
        let _lock = self.kept.lock(&adl_text::digest(self.keys(request.whole())?))?;
        self.at_least(request)
    }

    pub fn exactly(&mut self, request: Request) -> Result<Vec<RunResult>> {
        if let Some(kept) = self.find(request)? {
            return Ok(kept);
        }
        // Every run starts from a checkout, or a check that repairs files would pass the second time.
        self.runner.scratch.checkout(request.commit)?;
        let runs = self.runner.run_all(self.checks_of(request), request.only)?;
        if !is_setup(&runs) {
            let keys = self.keys(request)?.into_iter().zip(self.keys(request.whole())?);
            let has_verdicts = runs.iter().all(|ran| ran.is(Pass) || ran.is(Fail));
            for (ran, (key, whole)) in runs.iter().zip(keys) {
                let whole = (!ran.is_partial && key != whole).then_some(whole);
                for key in whole.into_iter().chain([key]) {
                    if has_verdicts {
                        self.kept.put(&key, ran);
                    }
                    self.done.insert(key, ran.clone());
                }
            }
        }
        Ok(runs)
    }

    pub fn find(&self, request: Request) -> Result<Option<Vec<RunResult>>> {
        let keys = self.keys(request)?;
        let result = |key: &String| self.done.get(key).cloned().or_else(|| self.kept.get(key));
        Ok(keys.iter().map(result).collect::<Option<_>>().filter(|_| !keys.is_empty()))
    }

    fn checks_of(&self, request: Request) -> Checks<'a> {
        &self.checks[..request.checks.min(self.checks.len())]
    }

    /// One for each check. It takes in the checks before it, which may build what it tests.
    fn keys(&self, request: Request) -> Result<Vec<String>> {
        let tree = self.repo.text(["rev-parse", &format!("{}^{{tree}}", request.commit)])?;
        let (version, checks) = (env!("CARGO_PKG_VERSION"), self.checks_of(request));
        let key = |last: usize| {
            let run = format!("{:?}", (&checks[..=last], request.only, request.attempt));
            adl_text::digest([version, &self.fingerprint, &tree, &run])
        };
        Ok((0..checks.len()).map(key).collect())
    }
}
