//! `adl eval --instances` on the demo's sample, with its scripted model.

use adl_testkit::{Testbed, testbed};
use serde_json::{Value, json};

const EVAL: &str = "adl eval --instances ~/issues.jsonl --out ~/out --source . --no-sandbox";
const GRADED: &str = "--check 'bash test.sh' --test 'for t in {tests}; do bash $t; done'";

/// The demo's fix passes the first instance's test and fails the second's.
fn with_instances() -> Testbed {
    let bed = testbed!().with_demo_model();
    bed.ok("cp \"$DEMO\"/sample/* .");
    let base = bed.commit();
    bed.write("later.txt", "the real fix");
    bed.commit();
    let issue = format!("1.10.0 counts as older\n{}", bed.ok("cat \"$DEMO/issue.md\""));
    let instance = |id: &str, versions: &str| {
        let test = format!(
            ". ./version.sh; is_newer {versions} && echo PASSED newer || echo FAILED newer"
        );
        let patch = format!("--- /dev/null\n+++ b/hidden.sh\n@@ -0,0 +1 @@\n+{test}\n");
        json!({"instance_id": id, "repo": "a/b", "base_commit": base, "problem_statement": issue,
            "test_patch": patch, "FAIL_TO_PASS": "[\"newer\"]", "PASS_TO_PASS": []})
    };
    let lines =
        format!("{}\n{}\n", instance("one", "1.10.0 1.9.0"), instance("two", "1.0.0 2.0.0"));
    bed.pipe("cat > ~/issues.jsonl", lines).assert_ends(0, "");
    bed
}

#[test]
fn the_loop_runs_without_later_history_and_is_graded_and_resumed() {
    let bed = with_instances();
    let summary = bed.run(&format!("{EVAL} {GRADED} --jobs 2 --json"));
    summary.assert_ends(0, "two: approved, not solved");
    let summary = summary.json();
    assert_eq!((&summary["solved"], &summary["approved_but_wrong"]), (&json!(1), &json!(["two"])));

    let predictions = bed.ok("cat ~/out/predictions.jsonl");
    let predictions: Vec<Value> = predictions.lines().flat_map(serde_json::from_str).collect();
    let asked = bed.ok("cat ~/asked");
    let calls = predictions.iter().flat_map(|it| it["calls"].as_u64()).sum::<u64>();
    assert_eq!(calls, asked.lines().count() as u64);
    let patch = predictions[0]["model_patch"].as_str().expect("a patch");
    bed.pipe("git apply --check", patch).assert_ends(0, "");
    assert!(!patch.contains("hidden.sh"), "{patch}");
    bed.ok(
        "later=$(git rev-parse HEAD:later.txt) && cd ~/out/one/repo && ! git cat-file -e $later",
    );

    assert_eq!(bed.run(&format!("{EVAL} {GRADED} --json")).json(), summary);
    assert_eq!(bed.ok("cat ~/asked"), asked);
}

#[test]
fn what_could_not_be_run_or_graded_is_not_scored() {
    let bed = with_instances();
    bed.run(&format!("ADL_LLM_COMMAND=false {EVAL} one")).assert_ends(2, "nothing is scored");
    bed.run(&format!("{EVAL} one --test true")).assert_ends(2, "--test reports no test");
    bed.run(&format!("{EVAL} one {GRADED}")).assert_ends(0, "one: approved, solved");
}

#[test]
fn a_seed_decides_the_sample_and_bad_instances_are_refused() {
    let bed = with_instances();
    let drawn = |seed| bed.ok(&format!("{EVAL} --list --sample 1 --seed {seed}"));
    assert_eq!(drawn(1), drawn(1));
    assert!((2..12).any(|seed| drawn(seed) != drawn(1)));
    bed.run(&format!("{EVAL} three")).assert_ends(2, "there is no instance `three`");
    bed.ok("sed 's|\"one\"|\"../one\"|' ~/issues.jsonl > ~/new && mv ~/new ~/issues.jsonl");
    bed.run(EVAL).assert_ends(2, "its id is \"../one\"");
}
