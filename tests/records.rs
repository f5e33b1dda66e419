//! Run records through the real `run-stats`, locally and on a metrics branch.

use adl_testkit::fake_github::FakeGitHub;
use adl_testkit::{Testbed, testbed};
use serde_json::{Value, json};

const NOW: &str = "2027-01-02T12:00:00Z";
const ON_BRANCH: &str = "git -C ../origin.git show adl-metrics:runs.jsonl";
const LOCAL: &str = "cat .git/adl/runs.jsonl";

fn local() -> Testbed {
    let mut bed = testbed!();
    bed.set("ADL_NOW", NOW);
    bed
}

fn with_origin() -> Testbed {
    let mut bed = local();
    bed.commit();
    bed.ok("git init -q --bare ../origin.git && git remote add origin ../origin.git");
    bed.set("ADL_FORGE", "github");
    bed
}

fn dossier(run: &str, tokens: u64) -> Value {
    json!({
        "item": {"number": 7, "title": "Round totals"},
        "plan": {"stage": "generation", "run": run, "started_at": NOW},
        "ledger": [{"event": "call", "provider": "groq", "model": "m",
                    "usage": {"input_tokens": tokens, "cost_usd": 0.1 + 0.2}}],
    })
}

fn record(bed: &Testbed, dossier: &Value) {
    let ran = bed.pipe("run-stats record", dossier.to_string());
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
}

fn lessons(bed: &Testbed) -> Value {
    bed.pipe("run-stats lessons", "{}").json()
}

fn twenty_writers_lose_nothing(bed: &Testbed, journal: &str) {
    std::thread::scope(|scope| {
        for writer in 0..20 {
            scope.spawn(move || record(bed, &dossier(&format!("r{writer}"), 1 << writer)));
        }
    });
    assert_eq!(bed.ok(journal).lines().count(), 20);
    assert_eq!(lessons(bed)["daily"]["tokens"], (1 << 20) - 1);
}

#[test]
fn twenty_writers_to_one_branch_lose_nothing() {
    let bed = with_origin();
    twenty_writers_lose_nothing(&bed, ON_BRANCH);
    assert_eq!(bed.ok("git for-each-ref --format='%(refname)'"), "refs/heads/main");
    assert_eq!(bed.ok("git rev-parse --is-shallow-repository"), "false");
}

#[test]
fn twenty_writers_to_one_file_lose_nothing() {
    twenty_writers_lose_nothing(&local(), LOCAL);
}

#[test]
fn twenty_writers_inside_actions_sign_in_and_lose_nothing() {
    let mut bed = local();
    let github = FakeGitHub::start(bed.root());
    github.env().iter().for_each(|(name, value)| bed.set(name, value));
    bed.set("ADL_FORGE", "");
    bed.set("GITHUB_ACTIONS", "true");
    bed.set("ADL_LOG", "text");
    bed.ok(&format!("git remote add origin {}", github.remote()));
    twenty_writers_lose_nothing(&bed, "git -C ../acme/shop.git show adl-metrics:runs.jsonl");
    assert_eq!(bed.run("env -u ADL_FORGE adl stats --json").json()["runs"], 20);
}

#[test]
fn a_rerun_adds_no_run_and_forgets_no_tokens() {
    for (bed, journal) in [(local(), LOCAL), (with_origin(), ON_BRANCH)] {
        let mut run = dossier("r1", 100);
        record(&bed, &run);
        record(&bed, &run);
        assert_eq!(bed.ok(journal).lines().count(), 1);

        run["next"] = json!({"status": "person", "item": 7});
        record(&bed, &run);
        assert_eq!(lessons(&bed)["daily"]["tokens"], 100, "only publishing ran again");

        run["plan"]["started_at"] = json!("2027-01-02T12:05:00Z");
        record(&bed, &run);
        record(&bed, &run);
        assert_eq!(lessons(&bed)["daily"]["tokens"], 200, "the model was asked again");
    }
}

#[test]
fn a_refused_push_warns_and_the_run_goes_on() {
    let bed = with_origin();
    bed.write("../origin.git/hooks/pre-receive", "#!/bin/sh\necho protected >&2; exit 1\n");
    let ran = bed.pipe("run-stats record", dossier("r1", 1).to_string());
    assert_eq!((ran.status, &ran.json()["stop"]), (0, &Value::Null));
    assert!(ran.stderr.contains("nothing was recorded") && ran.stderr.contains("protected"));
}

#[test]
fn a_full_file_on_the_branch_is_set_aside_and_still_read() {
    let bed = with_origin();
    record(&bed, &dossier("r1", 5));
    let line = bed.ok(ON_BRANCH);
    bed.ok("git clone -q -b adl-metrics ../origin.git ../metrics");
    bed.write("../metrics/runs.jsonl", line + &" ".repeat(4 << 20));
    bed.ok("cd ../metrics && git commit -qam grown && git push -q");

    record(&bed, &dossier("r2", 6));
    let files = bed.ok("git -C ../origin.git ls-tree --name-only adl-metrics");
    assert_eq!(files, "runs-0001.jsonl\nruns.jsonl");
    assert_eq!(lessons(&bed)["daily"]["tokens"], 11);
}

#[test]
fn damaged_lines_cost_no_other_record() {
    let bed = local();
    record(&bed, &dossier("r1", 1));
    let first = bed.ok(LOCAL);
    let long = "x".repeat(3 << 20);
    let newer = first.replace("\"format\":1", "\"format\":99").replace("r1", "r9");
    let journal = format!("\u{feff}{first}\r\n\r\n{long}\n{newer}\n{{\"format\":1,\"id\":\"cut");
    bed.write(".git/adl/runs.jsonl", journal);
    record(&bed, &dossier("r2", 2));
    assert_eq!(lessons(&bed)["daily"]["tokens"], 3);
}

#[test]
fn the_day_is_summed_across_every_block_of_a_long_file() {
    let bed = local();
    record(&bed, &dossier("r0", 3));
    let line = bed.ok(LOCAL) + "\n";
    let today = (0..9000).map(|run| line.replace("r0", &format!("r{run}")));
    let yesterday = line.replace("r0", "old").replace("01-02T12", "01-01T23");
    bed.write(".git/adl/runs.jsonl", yesterday + &today.collect::<String>());
    let daily = json!({"tokens": 27_000, "resets_at": "2027-01-03T00:00:00Z"});
    assert_eq!(lessons(&bed)["daily"], daily);
}

#[test]
fn lessons_come_from_what_recurred_in_the_last_thirty_signals_and_days() {
    let mut bed = local();
    let mut runs = 0;
    let mut trip = |bed: &Testbed, rules: &[&str]| {
        runs += 1;
        let mut run = dossier(&format!("r{runs}"), 1);
        let findings: Vec<_> = rules.iter().map(|rule| json!({"rule": rule})).collect();
        run["guardrails"] = json!({"findings": findings});
        record(bed, &run);
    };
    let signals = |bed: &Testbed| {
        bed.ok("echo {} | run-stats lessons --jq '[.lessons[].signal] | join(\" \")'")
    };
    trip(&bed, &["shrink", "shrink", "made_up"]);
    assert_eq!(signals(&bed), "", "twice in one run is once");
    trip(&bed, &["shrink", "made_up"]);
    assert_eq!(signals(&bed), "shrink");

    let five = ["unsafe_path", "elided_code", "syntax_error", "secret", "issue_fit"];
    (0..5).for_each(|_| trip(&bed, &five));
    trip(&bed, &["secret", "module_system", "check_config", "test_weakened"]);
    assert_eq!(signals(&bed), "secret unsafe_path elided_code");

    bed.set("ADL_LESSONS", "Off");
    assert_eq!(signals(&bed), "");
    bed.set("ADL_LESSONS", "");
    bed.set("ADL_NOW", "2027-02-01T12:00:01Z");
    assert_eq!(signals(&bed), "");
}

#[test]
fn records_go_to_the_named_repository_whatever_the_remote_is_called() {
    let mut bed = local();
    let github = FakeGitHub::start(bed.root());
    github.env().iter().for_each(|(name, value)| bed.set(name, value));
    bed.set("ADL_FORGE", "GitHub");
    bed.ok(&format!("git remote add upstream {}", github.remote()));
    record(&bed, &dossier("r1", 5));
    assert!(bed.ok("git -C ../acme/shop.git show adl-metrics:runs.jsonl").contains("r1"));
}
