//! What the tests' own results prove, with Python's unittest as the real runner.

mod judging;
mod loops;
mod runs;

use adl_testkit::Testbed;

const CONFIG: &str =
    "sandbox: {write: [~/out]}\nchecks:\n  test: {command: python3 -B -m unittest}\n";
const FIX: &str = "sed -i 's/price for/price * count for/' cart.py";

/// Each case notes in `~/out/ran` that it ran, and `runs` says how often it has.
const HELPERS: &str = r#"import os

def runs(name):
    with open(os.path.expanduser("~/out/ran"), "a+") as log:
        log.write(name + "\n")
        log.seek(0)
        return log.read().split().count(name)
"#;

/// `total` ignores the quantity, which no test notices yet.
fn shop() -> Testbed {
    let bed = adl_testkit::testbed!();
    bed.write(".autonomous-dev-loop/review-evidence.yaml", CONFIG);
    bed.write("cart.py", "def total(items):\n    return sum(price for price, count in items)\n");
    bed.write("helpers.py", HELPERS);
    for (file, name) in [("test_cart.py", "empty"), ("test_far.py", "far")] {
        let start = "import unittest\nfrom cart import total\nfrom helpers import runs\n\n\n";
        bed.write(file, format!("{start}class Shop(unittest.TestCase):\n"));
        bed.ok(&case(file, name, "self.assertEqual(total([]), 0)"));
    }
    bed.commit();
    bed
}

/// A command that appends a case.
fn case(file: &str, name: &str, body: &str) -> String {
    format!(
        "printf '\\n    def test_{name}(self):\\n        n = runs(\"{name}\")\\n        {body}\\n' >> {file}"
    )
}

fn quantity(expected: u8) -> String {
    case("test_cart.py", "quantity", &format!("self.assertEqual(total([(5, 3)]), {expected})"))
}

fn on_main(bed: &Testbed, script: &str) {
    bed.ok(&format!("git checkout -q main; {script}"));
    bed.commit();
}

/// Makes a machine's candidate on the branch `topic`, checks it and filters the evidence.
fn candidate(bed: &Testbed, script: &str, filter: &str) -> String {
    bed.ok(&format!("git checkout -q -B topic main; {script}"));
    bed.commit();
    again(bed, filter)
}

fn again(bed: &Testbed, filter: &str) -> String {
    let patch = r#"{"patch": {"base": "main", "commit": "topic"}}"#;
    bed.ok(&format!("echo '{patch}' | check-run --jq '.evidence | {filter}'"))
}

fn times(bed: &Testbed, name: &str) -> usize {
    bed.ok("cat ~/out/ran").lines().filter(|line| *line == name).count()
}
