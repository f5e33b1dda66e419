//! Runs the checks, then finds out whether a failure is flaky or was there before.

use adl_config::{GrowthRules, ReviewEvidence};
use adl_dossier::CheckResult::{Error, Fail, Pass};
use adl_dossier::Evidence;
use adl_runner::Run;
use anyhow::Result;

use crate::commands::{CheckRunner, Checks, RunResult, is_setup};
use crate::failures::adds_no_failure;
use crate::old_code;
use crate::subject::{Selection, Subject};

pub(crate) fn checks(
    run: &Run,
    config: &ReviewEvidence,
    subject: &Subject,
    selection: &Selection,
) -> Result<Evidence> {
    let repo = &run.repo;
    let mut runner = CheckRunner::open(repo, config, subject.author)?;
    // Every run starts from a checkout, or a check that repairs files would pass the second time.
    let mut run_on = |commit: &str, checks: Checks| {
        runner.scratch.checkout(commit).and_then(|()| runner.run_all(checks))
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
    mark_denied(&mut runs, selection.base.is_some());
    let fail_on_old_code = match &subject.patch {
        Some(patch) if patch.merged.is_none() && runs.iter().all(|ran| ran.is(Pass)) => {
            old_code::tests_fail(
                &run.load::<GrowthRules>()?.classifier()?,
                repo,
                &mut runner,
                patch,
                &selection.checks,
            )?
        }
        _ => None,
    };
    Ok(Evidence {
        checks: runs.into_iter().map(|ran| ran.check).collect(),
        bites: fail_on_old_code,
        sandbox: runner.scratch.confinement().cloned(),
        ..<_>::default()
    })
}

fn up_to_last_failure<'a>(checks: Checks<'a>, runs: &[RunResult]) -> Option<Checks<'a>> {
    runs.iter().rposition(|ran| ran.is(Fail)).map(|last| &checks[..=last])
}

/// The failure's output stays, since that is what someone has to look into.
fn mark_flaky(runs: &mut [RunResult], reruns: Vec<RunResult>) {
    for (ran, rerun) in runs.iter_mut().zip(reruns) {
        if ran.is(Fail) && rerun.is(Pass) {
            (ran.check.result, ran.check.exit_code, ran.check.flaky) = (Pass, Some(0), true);
        }
    }
}

fn mark_preexisting(runs: &mut [RunResult], at_base: &[RunResult]) {
    for (ran, before) in runs.iter_mut().zip(at_base) {
        let outputs = before.whole_output.as_ref().zip(ran.whole_output.as_ref());
        ran.check.preexisting = ran.is(Fail)
            && before.is(Fail)
            && (&ran.check.name, ran.check.exit_code)
                == (&before.check.name, before.check.exit_code)
            && outputs.is_some_and(|(before, after)| adds_no_failure(before, after));
    }
}

/// If the change is not to blame and the output names something that the sandbox withheld, that is the cause.
fn mark_denied(runs: &mut [RunResult], has_change: bool) {
    for ran in runs {
        let is_not_from_change =
            ran.check.preexisting || ran.is(Error) || (ran.is(Fail) && !has_change);
        if is_not_from_change && ran.check.denied.is_empty() && !ran.missed.is_empty() {
            (ran.check.result, ran.check.preexisting) = (Error, false);
            ran.check.denied = std::mem::take(&mut ran.missed);
        }
    }
}
