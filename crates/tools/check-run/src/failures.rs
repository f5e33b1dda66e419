//! Compares two red runs of one check, whatever the test runner. When in doubt, the failure is new.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("a valid pattern")
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[A-Za-z]"));
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(ok\b|PASS\b|Passed |--- PASS|=== RUN|# Subtest|✓|✔|√)|\.\.\. ok$|\bPASSED\b")
});
/// A word for failure, a runner's mark for one, or a linter's `file:line`.
static FAILING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(fail(s|ed|ing|ures?)?|not ok|panic(ked)?|fatal|warning|would reformat)\b",
        r"|(error|exception)s?\b|^(✗|✘|✕|✖|×|●|E |\d+\) |\[warn\]|diff )|^\S+\.\w+[:(]\d+",
    ))
});
/// A total, as in `2 failed`, `Failures: 2` and `# fail 2`.
static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(\d+) (?:fail|error|problem)|\b(?:fail|error)\w*(?:: *|=| )(\d+)(?:[,)]|$)")
});
/// Times, line numbers and addresses. A number in a name or in brackets tells tests apart.
static NOISE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(\[\d+\])|\b0x[[:xdigit:]]+|\b\d[\d.]*(?: ?[mn]?s\b)?|[ =_-]{2,}"));

#[derive(Default)]
struct Failures {
    failing: HashMap<Vec<u8>, usize>,
    other: HashMap<Vec<u8>, usize>,
    total: u64,
}

impl Failures {
    fn of(output: &str) -> Self {
        let mut report = Self::default();
        let plain = COLOUR.replace_all(output.as_bytes(), b"");
        for line in plain.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            if line.is_empty() || PASSING.is_match(line) {
                continue;
            }
            let total = TOTAL.captures_iter(line).filter_map(|found| number(&found));
            let total = total.reduce(u64::saturating_add);
            report.total = report.total.saturating_add(total.unwrap_or(0));
            let lines = match total.is_none() && FAILING.is_match(line) {
                true => &mut report.failing,
                false => &mut report.other,
            };
            *lines.entry(NOISE.replace_all(line, b"$1").into_owned()).or_default() += 1;
        }
        report
    }
}

fn number(found: &Captures) -> Option<u64> {
    str::from_utf8(found.get(1).or(found.get(2))?.as_bytes()).ok()?.parse().ok()
}

pub(crate) fn adds_no_failure(before: &str, after: &str) -> bool {
    let (before, after) = (Failures::of(before), Failures::of(after));
    // With no line that names a failure, any new line may be one.
    let (known, seen) = match after.failing.is_empty() {
        true => (&before.other, &after.other),
        false => (&before.failing, &after.failing),
    };
    after.total <= before.total
        && seen.iter().all(|(line, count)| known.get(line).is_some_and(|known| count <= known))
}

#[cfg(test)]
mod tests {
    use super::adds_no_failure;

    #[test]
    fn the_same_failure_is_not_new_when_times_lines_and_passing_tests_differ() {
        for (before, after) in [
            (
                "FAILED t.py::test_a - assert 1\n=== 1 failed, 9 passed in 0.31s ===",
                "FAILED t.py::test_a - assert 1\n== 1 failed, 10 passed, 1 skipped in 12.02s ==",
            ),
            (
                "test a ... FAILED\nthread 'a' (71) panicked at src/x.rs:9:5:",
                "test an_error ... ok\ntest a ... FAILED\nthread 'a' (802) panicked at src/x.rs:14:5:",
            ),
            ("not ok 2 - adds\n# fail 1", "ok 2 - reports an error\nnot ok 3 - adds\n# fail 1"),
            ("--- FAIL: TestA (0.00s)\n--- FAIL: TestB (0.01s)", "--- FAIL: TestB (0.20s)"),
            ("", ""),
        ] {
            assert!(adds_no_failure(before, after), "{after}");
        }
    }

    #[test]
    fn another_failure_is_new() {
        for (before, after) in [
            ("FAILED t.py::test_1\n1 failed", "FAILED t.py::test_2\n1 failed"),
            ("FAILED t.py::test[1]\n1 failed", "FAILED t.py::test[2]\n1 failed"),
            ("FAIL\n1 failed", "FAIL\n2 failed"),
            ("a.py:1:1: F401 unused", "a.py:1:1: F401 unused\na.py:7:1: F401 unused"),
            ("test a ... FAILED", "error[E0425]: cannot find value `b`"),
            ("  1) adds\n 1 failing", "  1) subtracts\n 1 failing"),
            ("want 1 apple", "want 1 apple\nwant 1 pear"),
        ] {
            assert!(!adds_no_failure(before, after), "{after}");
        }
    }
}
