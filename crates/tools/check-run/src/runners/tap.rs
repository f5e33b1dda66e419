//! Reads the Test Anything Protocol. A subtest counts through the line that sums it up.

use std::sync::LazyLock;

use regex::Regex;

use super::results::{Outcome, TestResult};

static POINT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(not )?ok\b( +\d+\b)?(?: +-\B)?(.*?)(?:\s#\s*(?i:skip|todo)\S*\s*(.*))?$";
    Regex::new(pattern).expect("a pattern")
});

/// The tests, and whether there are as many as were planned.
pub(super) fn read(text: &str) -> (Vec<TestResult>, bool) {
    let (mut tests, mut planned) = (Vec::<TestResult>::new(), None);
    for line in text.lines() {
        if let Some(point) = POINT.captures(line) {
            let outcome = match (point.get(4), point.get(1)) {
                (Some(_), _) => Outcome::Skipped,
                (None, Some(_)) => Outcome::Failed,
                (None, None) => Outcome::Passed,
            };
            let number = format!("test {}", tests.len() + 1);
            let title = Some(point[3].trim()).filter(|it| !it.is_empty()).unwrap_or(&number);
            let reason = point.get(4).map_or("", |reason| reason.as_str());
            tests.push(TestResult::new(None, title, title, outcome).saying(reason));
        } else if let Some(plan) = line.strip_prefix("1..") {
            let count = plan.split_whitespace().next().and_then(|it| it.parse::<usize>().ok());
            planned = count.map(|count| planned.unwrap_or(0usize).saturating_add(count));
        } else if line.starts_with("Bail out!") {
            return (tests, false);
        } else if let Some(test) = tests.last_mut().filter(|test| test.outcome.is_red()) {
            test.message.extend([line.trim_start_matches("# "), "\n"]);
        }
    }
    let is_whole = planned == Some(tests.len());
    (tests, is_whole)
}

#[cfg(test)]
mod tests {
    use super::Outcome::*;
    use super::*;

    #[test]
    fn directives_and_diagnostics_are_read() {
        let text = "1..4\nok 1 - a #1\nnot ok 2 b\n# got 3\nok 3 # SKIP no db\nnot ok 4 d # todo\n";
        let (tests, is_whole) = read(text);
        let told: Vec<_> = tests.iter().map(|it| (&*it.name, it.outcome, &*it.message)).collect();
        let expected = [
            ("a #1", Passed, ""),
            ("b", Failed, "got 3\n"),
            ("test 3", Skipped, "no db"),
            ("d", Skipped, ""),
        ];
        assert_eq!((told, is_whole), (expected.into(), true));
    }

    #[test]
    fn a_missed_plan_is_unfinished() {
        for text in ["", "ok 1\n", "1..2\nok 1\n", "1..1\nok 1\nBail out!\n", "1..1\nokay\n"] {
            assert!(!read(text).1, "{text}");
        }
    }
}
