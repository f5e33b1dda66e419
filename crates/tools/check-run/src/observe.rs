//! Runs the checks, then finds out whether a failure is flaky or was there before.

use adl_config::ReviewEvidence;
use adl_dossier::CheckResult::{Error, Fail, Pass};
use adl_dossier::Evidence;
use adl_git::Repo;
use anyhow::Result;

use crate::bites::bites;
use crate::failures::adds_no_failure;
use crate::subject::{Selection, Subject};
use crate::workshop::{Checks, Ran, Workshop, is_setup};

pub(crate) fn checks(
    repo: &Repo,
    config: &ReviewEvidence,
    subject: &Subject,
    selection: &Selection,
) -> Result<Evidence> {
    let mut workshop = Workshop::open(repo, config, subject.author)?;
    // Every run starts from a checkout, or a check that repairs files would pass the second time.
    let mut run_on = |commit: &str, checks: Checks| {
        workshop.scratch.checkout(commit).and_then(|()| workshop.run_all(checks))
    };
    let mut runs = run_on(&subject.commit, &selection.checks)?;
    if is_setup(&runs) && runs[0].is(Fail) {
        runs = run_on(&subject.commit, &selection.checks)?;
    }
    if is_setup(&runs) {
        // Unless the change broke it, a failed setup says nothing of the change.
        let works_at_base = match &selection.base {
            Some(base) if runs[0].is(Fail) => run_on(base, &[])?.is_empty(),
            _ => false,
        };
        if runs[0].is(Fail) && !works_at_base {
            runs[0].check.result = Error;
        }
    } else {
        if let Some(checks) = up_to_last_failure(&selection.checks, &runs) {
            mark_flaky(&mut runs, run_on(&subject.commit, checks)?);
        }
        if let Some(checks) = up_to_last_failure(&selection.checks, &runs)
            && let Some(base) = &selection.base
        {
            mark_preexisting(&mut runs, &run_on(base, checks)?);
        }
    }
    // A failure that is not the change's, and that names something withheld, is laid to that.
    for ran in runs.iter_mut().filter(|ran| {
        ran.check.preexisting || ran.is(Error) || ran.is(Fail) && selection.base.is_none()
    }) {
        if ran.check.denied.is_empty() && !ran.missed.is_empty() {
            (ran.check.result, ran.check.preexisting) = (Error, false);
            ran.check.denied = std::mem::take(&mut ran.missed);
        }
    }
    let bites = match &subject.patch {
        Some(patch) if patch.merged.is_none() && runs.iter().all(|ran| ran.is(Pass)) => {
            bites(repo, &mut workshop, patch, &selection.checks)?
        }
        _ => None,
    };
    Ok(Evidence {
        checks: runs.into_iter().map(|ran| ran.check).collect(),
        bites,
        sandbox: workshop.scratch.confinement().cloned(),
        ..<_>::default()
    })
}

fn up_to_last_failure<'a>(checks: Checks<'a>, runs: &[Ran]) -> Option<Checks<'a>> {
    runs.iter().rposition(|ran| ran.is(Fail)).map(|last| &checks[..=last])
}

/// The failure's output stays, since that is what someone has to look into.
fn mark_flaky(runs: &mut [Ran], reruns: Vec<Ran>) {
    for (ran, rerun) in runs.iter_mut().zip(reruns) {
        if ran.is(Fail) && rerun.is(Pass) {
            (ran.check.result, ran.check.exit_code, ran.check.flaky) = (Pass, Some(0), true);
        }
    }
}

fn mark_preexisting(runs: &mut [Ran], at_base: &[Ran]) {
    for (ran, before) in runs.iter_mut().zip(at_base) {
        let outputs = before.whole_output.as_ref().zip(ran.whole_output.as_ref());
        ran.check.preexisting = ran.is(Fail)
            && before.is(Fail)
            && (&ran.check.name, ran.check.exit_code)
                == (&before.check.name, before.check.exit_code)
            && outputs.is_some_and(|(before, after)| adds_no_failure(before, after));
    }
}
