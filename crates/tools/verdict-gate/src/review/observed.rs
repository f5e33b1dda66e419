//! What the checks and the guardrails recorded. No reply can overrule it.

use adl_config::ReviewEvidence;
use adl_dossier::{
    CheckResult, CheckRun, Evidence, Finding, Guardrails, Range, Reason, Severity, Source,
    TestStatus,
};
use adl_runner::Run;
use adl_text::escape::{clip, tail};
use anyhow::Result;

use super::earlier::new_id;

const OUTPUT_CHARS: usize = 2000;

#[derive(Default)]
pub struct Observed {
    /// Failed checks, then guardrail findings.
    pub findings: Vec<Finding>,
    /// Why the checks cannot back an approval.
    pub doubt: Option<Reason>,
    pub is_untested: bool,
}

impl Observed {
    pub fn of(run: &Run) -> Result<Self> {
        let head = run.dossier.get::<Range>()?.map(|range| range.head);
        let mut observed = match run.dossier.get::<Evidence>()? {
            Some(evidence) => Self::of_evidence(&evidence, head.as_deref()),
            None if has_checks(&run.load()?) => {
                Self::doubting("evidence_missing", "checks are configured and none was recorded")
            }
            None => Self { is_untested: true, ..Self::default() },
        };
        for finding in run.dossier.get_or_default::<Guardrails>()?.findings {
            let id = new_id('g', &[&finding.rule, &finding.path], observed.findings.iter());
            observed.findings.push(Finding { id, source: Some(Source::Guardrail), ..finding });
        }
        Ok(observed)
    }

    fn of_evidence(evidence: &Evidence, head: Option<&str>) -> Self {
        if head.is_some_and(|head| head != evidence.commit) && evidence.problem.is_empty() {
            return Self::doubting("evidence_stale", "the checks ran on another commit");
        }
        let failed = |check: &&CheckRun| check.result == CheckResult::Fail;
        let (old, new): (Vec<_>, Vec<_>) =
            evidence.checks.iter().filter(failed).partition(|c| c.preexisting);
        let unfinished = evidence.checks.iter().filter_map(|check| match check.result {
            CheckResult::Timeout => Some(format!("`{}` timed out", check.name)),
            // With results, it is the evidence that says what is missing from them.
            CheckResult::Error if check.tests.is_some() && !evidence.problem.is_empty() => None,
            CheckResult::Error => Some(format!("`{}` could not run", check.name)),
            CheckResult::Pass | CheckResult::Fail => None,
        });
        let mut problems: Vec<String> = unfinished.collect();
        problems.extend(Some(evidence.problem.clone()).filter(|problem| !problem.is_empty()));

        let mut observed = if !problems.is_empty() {
            Self::doubting("evidence_unverified", &problems.join("; "))
        } else if evidence.status == TestStatus::Unverified && new.is_empty() {
            Self::doubting("evidence_unverified", "the checks gave no result")
        } else if evidence.status == TestStatus::Preexisting || !old.is_empty() {
            let names = old.iter().map(|check| format!(" `{}`", check.name)).collect::<String>();
            Self::doubting("preexisting", &format!("checks fail at the merge base too:{names}"))
        } else {
            Self { is_untested: evidence.status == TestStatus::None, ..Self::default() }
        };
        if evidence.status != TestStatus::Preexisting {
            observed.findings = new.into_iter().map(failure).collect();
        }
        if evidence.status == TestStatus::Fail && observed.findings.is_empty() {
            observed
                .findings
                .push(failure(&CheckRun { name: "checks".into(), ..CheckRun::default() }));
        }
        observed
    }

    fn doubting(code: &str, detail: &str) -> Self {
        Self { doubt: Some(Reason::new(code, detail)), ..Self::default() }
    }
}

fn has_checks(config: &ReviewEvidence) -> bool {
    !config.checks.is_empty() || !config.ci_checks.is_empty()
}

fn failure(check: &CheckRun) -> Finding {
    // A log has its cause at the end, and a list of failed tests at the start.
    let detail = match check.tests.as_ref().is_some_and(|tests| tests.failed.count > 0) {
        true => clip(&check.output(), 2 * OUTPUT_CHARS).into(),
        false => tail(&check.output(), OUTPUT_CHARS).into(),
    };
    Finding {
        id: new_id('c', &[&check.name], std::iter::empty()),
        source: Some(Source::Check),
        rule: check.name.clone(),
        severity: Severity::High,
        message: format!("The check `{}` fails", check.name),
        detail,
        ..Finding::default()
    }
}
