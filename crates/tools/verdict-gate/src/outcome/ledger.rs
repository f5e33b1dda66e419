//! Holds a report against the ledger, and derives the counts.

use adl_dossier::{Answer, Disposition, Entry, Finding, Outcome, Reason, TestStatus};

use super::report::Report;

const SHORTEST_SHA: usize = 7;
const CONTRADICTED: &str = "claim_contradicted";

pub(super) struct Counts {
    pub outcome: Outcome,
    /// A test status, or `missing` or `stale`.
    pub tests: String,
    /// What the last test run printed.
    pub test_output: String,
}

struct Attempt<'a> {
    finding: Option<&'a str>,
    ok: bool,
    sha: Option<&'a str>,
    output: &'a str,
}

/// Every finding has exactly one disposition, so that never-attempted is visible.
pub(crate) fn unanswered(findings: &[Finding], answers: &[Answer]) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for Finding { id, .. } in findings {
        match answers.iter().filter(|answer| answer.id == *id).count() {
            0 => {
                reasons.push(Reason::new("finding_unanswered", format!("{id} has no disposition")))
            }
            1 => {}
            count => reasons
                .push(Reason::new("finding_repeated", format!("{id} has {count} dispositions"))),
        }
    }
    for Answer { id, disposition, reason, .. } in answers {
        if findings.iter().all(|finding| finding.id != *id) {
            reasons.push(Reason::new(
                "finding_unknown",
                format!("{id} is not a finding of this round"),
            ));
        } else if *disposition == Disposition::Declined && reason.trim().is_empty() {
            reasons
                .push(Reason::new("reason_missing", format!("{id} is declined without a reason")));
        }
    }
    reasons
}

pub(super) fn count(
    findings: &[Finding],
    report: &Report,
    ledger: &[Entry],
) -> (Counts, Vec<Reason>) {
    let mut reasons = unanswered(findings, &report.answers);
    let attempts: Vec<_> = ledger.iter().filter_map(attempt).collect();
    let mut outcome = Outcome { verdict: report.verdict().to_owned(), ..Outcome::default() };
    for finding in findings {
        let answer = report.answers.iter().find(|answer| answer.id == finding.id);
        let claimed = answer.map(|answer| answer.disposition);
        let is_for_it = |attempt: &&Attempt<'_>| match attempt.finding {
            Some(id) => id == finding.id,
            None => claimed == Some(Disposition::Applied),
        };
        let own: Vec<_> = attempts.iter().filter(is_for_it).collect();
        let landed = own.iter().rfind(|attempt| attempt.ok);
        let ended = match (landed, own.last(), claimed) {
            (Some(_), ..) => Some(Disposition::Applied),
            (None, Some(_), _) => Some(Disposition::Failed),
            (None, None, Some(Disposition::Applied)) => None,
            (None, None, claimed) => claimed,
        };
        match ended {
            Some(Disposition::Applied) => outcome.fixes_applied += 1,
            Some(Disposition::Failed) => outcome.fix_failures += 1,
            Some(Disposition::Declined) => outcome.declined += 1,
            Some(Disposition::Deferred) => outcome.deferred += 1,
            None => {}
        }
        if landed.is_some() {
            outcome.retries +=
                own.iter().filter(|tried| !tried.ok && tried.finding.is_some()).count() as u64;
        }
        let Some(answer) = answer else { continue };
        reasons.extend(contradiction(answer, ended, &own));
        let mut answer = answer.clone();
        answer.sha = landed.and_then(|attempt| attempt.sha).map(String::from);
        if let Some(last) = own.last().filter(|last| landed.is_none() && !last.output.is_empty()) {
            last.output.clone_into(&mut answer.reason);
        }
        outcome.answers.push(answer);
    }
    let for_all = || attempts.iter().filter(|attempt| attempt.finding.is_none());
    if for_all().any(|attempt| attempt.ok) {
        outcome.retries += for_all().filter(|attempt| !attempt.ok).count() as u64;
    }
    outcome.accept_count = outcome.fixes_applied + outcome.fix_failures;
    let (tests, test_output) = final_tests(ledger);
    outcome.test_status = tests.ok();
    let tests = tests.map_or_else(String::from, |status| status.to_string());
    (Counts { outcome, tests, test_output }, reasons)
}

/// Where the answer says something else than the attempts at its finding show.
fn contradiction(
    answer: &Answer,
    ended: Option<Disposition>,
    attempts: &[&Attempt<'_>],
) -> Option<Reason> {
    let Answer { id, disposition, .. } = answer;
    if ended != Some(*disposition) {
        let shown = ended.map_or("no commit for it".to_owned(), |ended| format!("it {ended}"));
        let printed = attempts.last().map_or("", |attempt| attempt.output);
        let detail =
            format!("{id} is called {disposition}, and the ledger shows {shown}\n{printed}");
        return Some(Reason::new(CONTRADICTED, detail.trim_end()));
    }
    let sha = answer.sha.as_deref().filter(|_| *disposition == Disposition::Applied)?;
    let mut commits =
        attempts.iter().filter(|attempt| attempt.ok).filter_map(|attempt| attempt.sha);
    let is_recorded = commits.any(|known| same_commit(known, sha));
    (!is_recorded)
        .then(|| Reason::new(CONTRADICTED, format!("the ledger has no commit {sha} for {id}")))
}

pub(super) fn contradicted_counters(report: &Report, counted: &Outcome) -> Vec<Reason> {
    let Outcome { accept_count, fixes_applied, fix_failures, retries, declined, deferred, .. } =
        *counted;
    let readings = [
        ("accept_count", [accept_count, accept_count + declined + deferred]),
        ("fixes_applied", [fixes_applied; 2]),
        // Counting every failed call is a misreading, not a false claim.
        ("fix_failures", [fix_failures, fix_failures + retries]),
    ];
    let reason = |(name, truths): (&str, [u64; 2])| {
        let claim = report
            .fields
            .get(name)
            .filter(|claim| !claim.as_u64().is_some_and(|n| truths.contains(&n)))?;
        Some(Reason::new(
            CONTRADICTED,
            format!("{name} is given as {claim}, and the ledger shows {}", truths[0]),
        ))
    };
    let status = counted.test_status.map(|status| status.to_string());
    let claimed = report.fields.get("test_status").and_then(|claim| claim.as_str());
    let wrong_status = claimed.zip(status).filter(|(claimed, status)| claimed != status).map(
        |(claimed, status)| {
            Reason::new(
                CONTRADICTED,
                format!("test_status is given as {claimed}, and the ledger shows {status}"),
            )
        },
    );
    readings.into_iter().filter_map(reason).chain(wrong_status).collect()
}

fn attempt(entry: &Entry) -> Option<Attempt<'_>> {
    let Entry::Commit { finding, ok, sha, output } = entry else { return None };
    Some(Attempt { finding: finding.as_deref(), ok: *ok, sha: sha.as_deref(), output })
}

/// The last test run counts only if it came after the last commit, and was of that commit.
fn final_tests(ledger: &[Entry]) -> (Result<TestStatus, &'static str>, String) {
    let last_run = ledger.iter().rposition(|entry| matches!(entry, Entry::Tests { .. }));
    let Some(Entry::Tests { ok, sha, status, output }) = last_run.map(|at| &ledger[at]) else {
        return (Err("missing"), String::new());
    };
    let last_commit =
        ledger.iter().rposition(|entry| matches!(entry, Entry::Commit { ok: true, .. }));
    let final_sha = last_commit.and_then(|at| attempt(&ledger[at])?.sha);
    let is_other =
        sha.as_deref().zip(final_sha).is_some_and(|(tested, last)| !same_commit(tested, last));
    let status = match status {
        _ if last_commit > last_run || is_other => Err("stale"),
        Some(TestStatus::Pass) | None => Ok(if *ok { TestStatus::Pass } else { TestStatus::Fail }),
        Some(status) => Ok(*status),
    };
    (status, output.clone())
}

fn same_commit(one: &str, other: &str) -> bool {
    let is_prefix = one.starts_with(other) || other.starts_with(one);
    one == other || (one.len().min(other.len()) >= SHORTEST_SHA && is_prefix)
}
