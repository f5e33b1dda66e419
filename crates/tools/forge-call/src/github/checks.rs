//! The repository's own CI on a commit: check runs and commit statuses as one list.

use adl_dossier::{CiCheck, CiState};

use super::nodes::{Commit, Suite};

const MOST_SUMMARY_CHARS: usize = 2000;

pub fn on_head(head: &Commit, base: Option<&Commit>) -> Vec<CiCheck> {
    let on_base = base.map(of).unwrap_or_default();
    let mut checks = of(head);
    for check in &mut checks {
        let mut same = on_base.iter().filter(|other| other.name == check.name).peekable();
        check.passes_on_base =
            same.peek().is_some() && same.all(|other| other.state == CiState::Passed);
    }
    checks
}

fn of(commit: &Commit) -> Vec<CiCheck> {
    let suites: Vec<&Suite> = commit.check_suites.iter().flat_map(|page| page.iter()).collect();
    let is_superseded = |index: usize| {
        let this = trigger(suites[index]);
        this.is_some() && suites[index + 1..].iter().any(|later| trigger(later) == this)
    };
    let current =
        (0..suites.len()).filter(|&index| !is_superseded(index)).map(|index| suites[index]);
    let statuses = commit.status.iter().flat_map(|status| &status.contexts).map(|status| {
        let state = match status.state.as_str() {
            "SUCCESS" => CiState::Passed,
            "PENDING" | "EXPECTED" => CiState::Running,
            _ => CiState::Failed,
        };
        CiCheck {
            name: status.context.clone(),
            state,
            completed_at: (state != CiState::Running).then_some(status.created_at),
            summary: status.description.clone().unwrap_or_default(),
            passes_on_base: false,
        }
    });
    current.filter(|suite| !is_the_loops(suite)).flat_map(of_suite).chain(statuses).collect()
}

fn trigger(suite: &Suite) -> Option<(&str, &str)> {
    suite.workflow_run.as_ref().map(|run| (run.workflow.resource_path.as_str(), run.event.as_str()))
}

fn is_the_loops(suite: &Suite) -> bool {
    trigger(suite).is_some_and(|(path, _)| path.contains("/workflows/adl-"))
}

fn of_suite(suite: &Suite) -> Vec<CiCheck> {
    let mut runs = suite.check_runs.iter().flat_map(|page| page.iter()).peekable();
    if let (None, Some(run)) = (runs.peek(), &suite.workflow_run) {
        // A workflow that waits for approval, or failed to start, has no jobs to show for it.
        let name = run.workflow.name.clone();
        let check = |state| CiCheck { name, state, ..CiCheck::default() };
        return state(suite.conclusion.as_deref()).map(check).into_iter().collect();
    }
    runs.filter_map(|run| {
        let texts: Vec<&str> =
            [&run.title, &run.summary].into_iter().flatten().map(|text| text.trim()).collect();
        Some(CiCheck {
            name: run.name.clone(),
            state: state(run.conclusion.as_deref())?,
            completed_at: run.completed_at,
            summary: adl_text::escape::clip(texts.join("\n").trim(), MOST_SUMMARY_CHARS)
                .into_owned(),
            passes_on_base: false,
        })
    })
    .collect()
}

/// A skipped check is left out: it neither passed nor failed.
fn state(conclusion: Option<&str>) -> Option<CiState> {
    Some(match conclusion {
        None => CiState::Running,
        Some("SKIPPED") => return None,
        Some("SUCCESS" | "NEUTRAL") => CiState::Passed,
        Some("ACTION_REQUIRED") => CiState::Held,
        Some("CANCELLED" | "STALE") => CiState::Cancelled,
        Some(_) => CiState::Failed,
    })
}
