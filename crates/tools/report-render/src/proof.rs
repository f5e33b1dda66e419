//! What the tests prove of a change, in a few lines.

use adl_dossier::{ChangedTest, Evidence, TestChange, TestNames, TestResults};
use adl_text::wording::counted;

const MOST_NAMED: usize = 5;

/// `quoted` makes a test's name safe where the lines are shown.
pub(crate) fn lines(evidence: &Evidence, quoted: fn(&str) -> String) -> Vec<String> {
    let results: Vec<&TestResults> = evidence.checks.iter().flat_map(|it| &it.tests).collect();
    let line = |label: &str, pick: fn(&TestResults) -> &TestNames| {
        let names = results.iter().flat_map(|tests| &pick(tests).names).map(|name| quoted(name));
        listed(label, names, results.iter().map(|tests| pick(tests).count).sum())
    };
    let sum = |count: fn(&TestResults) -> usize| results.iter().map(|it| count(it)).sum::<usize>();
    let proving = sum(|it| it.proving.count + it.weakly_proving.count);
    let others = (!results.is_empty()).then(|| {
        let count = sum(|it| it.passed).saturating_sub(proving);
        let tests = counted(count as u64, if proving > 0 { "other test" } else { "test" });
        let rest = match sum(|it| it.skipped) {
            _ if results.iter().any(|it| it.ended_early) => "; the rest were not run".to_owned(),
            0 => String::new(),
            skipped => format!("; {skipped} skipped"),
        };
        format!("{tests} {}{rest}.", if count == 1 { "passes" } else { "pass" })
    });
    let changed = |test: &ChangedTest| {
        let how = match test.how {
            TestChange::Deleted | TestChange::Gone => "no longer runs",
            TestChange::Skipped => "now skipped",
            TestChange::Fails => "its old form fails",
            TestChange::Unloaded => "its old form does not compile or import",
            TestChange::StillFails => "fails in another way",
        };
        format!("{} ({how})", quoted(test.case.as_ref().unwrap_or(&test.path)))
    };
    let bite = match evidence.bites {
        Some(true) if proving == 0 => Some("The changed tests fail without the source change."),
        Some(false) => Some("The changed tests also pass without the source change."),
        _ => None,
    };
    let not_run = &evidence.tests_not_run;
    let weaker = "Weaker proof, since before the change they only fail to compile or import";
    let lines = [
        line("Failing", |it| &it.failed),
        line("Fail before, pass after", |it| &it.proving),
        line(weaker, |it| &it.weakly_proving),
        bite.map(Into::into),
        others,
        listed(
            "New or edited, and run by no check",
            not_run.names.iter().map(|it| quoted(it)),
            not_run.count,
        ),
        line("Set aside, since they fail on the base too", |it| &it.set_aside),
        line("Flaky, and passed on a rerun", |it| &it.flaky),
        listed(
            "Changed expectations",
            evidence.changed_tests.iter().map(changed),
            evidence.changed_tests.len(),
        ),
    ];
    lines.into_iter().flatten().collect()
}

pub(crate) fn markdown(evidence: &Evidence) -> String {
    let lines = lines(evidence, adl_text::escape::code_span);
    lines.iter().map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n")
}

fn listed(label: &str, names: impl Iterator<Item = String>, count: usize) -> Option<String> {
    let mut names: Vec<String> = names.take(MOST_NAMED).collect();
    let more = count.saturating_sub(names.len());
    names.extend((more > 0).then(|| format!("and {more} more")));
    (count > 0).then(|| format!("{label}: {}.", names.join(", ")))
}
