//! Reads the repository's own CI as evidence.

use adl_dossier::{CheckResult, CheckRun, CiCheck, CiState, Dossier, Item};
use anyhow::Result;

use crate::commands::excerpt;

/// One result for each name. A check that is absent, held or unfinished is no pass.
pub(crate) fn results(dossier: &Dossier, names: &[String]) -> Result<Vec<CheckRun>> {
    let item: Item = dossier.get_or_default()?;
    let has_ci = item.is_hosted();
    let reported = item.pull.unwrap_or_default().checks;
    if !has_ci && reported.is_empty() {
        return Ok(Vec::new());
    }
    Ok(names.iter().map(|name| result(name, &reported)).collect())
}

fn result(name: &str, reported: &[CiCheck]) -> CheckRun {
    // Two workflows can each have a job of this name, and the worst one counts.
    let same_name = reported.iter().filter(|check| check.name.eq_ignore_ascii_case(name));
    let worst = same_name
        .max_by_key(|check| (check.state == CiState::Failed, check.state != CiState::Passed));
    let (result, said) = match worst.map(|check| (check.state, check.summary.as_str())) {
        Some((CiState::Passed, _)) => (CheckResult::Pass, ""),
        Some((CiState::Failed, summary)) => (CheckResult::Fail, summary),
        Some((CiState::Running, _)) => (CheckResult::Error, "this CI check has not finished"),
        Some((CiState::Held, _)) => (CheckResult::Error, "this CI check waits for approval to run"),
        Some((CiState::Cancelled, _)) => (CheckResult::Error, "this CI check was cancelled"),
        None => (CheckResult::Error, "CI reports no check of this name for the commit"),
    };
    CheckRun { name: name.into(), result, stdout: excerpt(said), ..CheckRun::default() }
}
