//! From a commit to its evidence: split the change, run what is needed, and decide.

use adl_config::{GrowthRules, ReviewEvidence};
use adl_dossier::{CheckResult, Dossier, Evidence, Item, Plan};
use adl_runner::Run;
use anyhow::Result;

use crate::change::Change;
use crate::commands::CheckRunner;
use crate::decide::{self, Facts};
use crate::kept::KeptResults;
use crate::observe::Trial;
use crate::old_code::{self, Effort};
use crate::seen::Runs;
use crate::subject::{Selection, Subject};
use crate::suite::Suite;

pub(crate) fn commit(
    run: &Run,
    config: &ReviewEvidence,
    subject: &Subject,
    selection: &Selection,
    is_fresh: bool,
) -> Result<Evidence> {
    let (repo, commit, base) = (&run.repo, &*subject.commit, selection.base.as_deref());
    let runner = CheckRunner::open(repo, config, subject.author)?;
    let mut suite = Suite::new(repo, runner, KeptResults::open(run, is_fresh)?, &selection.checks);
    let classes = run.load::<GrowthRules>()?.classifier()?;
    let commands: Vec<&str> = selection.checks.iter().map(|(_, it)| &*it.command.0).collect();
    let since = |before: &str| Change::between(repo, &classes, &commands, [before, commit]);

    // A merge holds only what its two sides wrote, and each has been judged.
    let is_merge = subject.patch.as_ref().is_some_and(|patch| patch.merged.is_some());
    let from = base.filter(|_| !is_merge).map(|base| subject.tests_from(repo, base)).transpose()?;
    let by_machine = from.as_ref().is_some_and(|(_, by_machine)| *by_machine);
    let change = from.map(|(before, _)| since(&before)).transpose()?;
    let (change, runs) = (change.as_ref(), Runs::default());
    let mut runs = Trial { suite: &mut suite, commit, base, change, by_machine, runs }.run()?;

    // A fix round proves its own part of the change.
    let start = subject.patch.as_ref().map(|patch| repo.commit(&patch.base)).transpose()?.flatten();
    let start = start.filter(|start| change.is_some_and(|change| change.before != *start));
    let round = start.map(|start| since(&start)).transpose()?;
    let (proven, issue) = (round.as_ref().or(change), &issue_text(&run.dossier)?);
    let judge = |runs: &Runs| {
        decide::evidence(&Facts { runs, change, proven, has_base: base.is_some(), issue })
    };
    let is_green = judge(&runs).checks.iter().all(|it| it.result == CheckResult::Pass);
    if let Some(proven) = proven.filter(|_| is_green) {
        let effort = match (&subject.patch, by_machine) {
            (Some(_), _) => Effort::Whole,
            (None, true) => Effort::KeptOnly,
            (None, false) => Effort::SingleTests,
        };
        old_code::run(&mut suite, proven, &mut runs, effort)?;
    }
    let sandbox = suite.runner.scratch.confinement().cloned();
    Ok(Evidence { by_machine, sandbox, ..judge(&runs) })
}

fn issue_text(dossier: &Dossier) -> Result<String> {
    let item: Item = dossier.get_or_default()?;
    let mut parts = dossier.get_or_default::<Plan>()?.comments;
    match item.pull {
        None => parts.extend([item.title, item.body]),
        Some(pull) => parts.extend(pull.issue.into_iter().flat_map(|it| [it.title, it.body])),
    }
    Ok(parts.join("\n"))
}
