//! Run records through the real `run-stats`, locally and on a metrics branch.

use adl_testkit::fake_github::FakeGitHub;
use adl_testkit::{Sandbox, sandbox};
use serde_json::{Value, json};

const NOW: &str = "2027-01-02T12:00:00Z";
const ON_BRANCH: &str = "git -C ../origin.git show adl-metrics:runs.jsonl";
const LOCAL: &str = "cat .git/adl/runs.jsonl";

fn local() -> Sandbox {
    let mut sandbox = sandbox!();
    sandbox.set("ADL_NOW", NOW);
    sandbox
}

fn with_origin() -> Sandbox {
    let mut sandbox = local();
    sandbox.commit();
    sandbox.ok("git init -q --bare ../origin.git && git remote add origin ../origin.git");
    sandbox.set("ADL_FORGE", "github");
    sandbox
}

fn dossier(run: &str, tokens: u64) -> Value {
    json!({
        "item": {"number": 7, "title": "Round totals"},
        "plan": {"stage": "generation", "run": run, "started_at": NOW},
        "ledger": [{"event": "call", "provider": "groq", "model": "m",
                    "usage": {"input_tokens": tokens, "cost_usd": 0.1 + 0.2}}],
    })
}

fn record(sandbox: &Sandbox, dossier: &Value) {
    let ran = sandbox.pipe("run-stats record", dossier.to_string());
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
}

fn lessons(sandbox: &Sandbox) -> Value {
    sandbox.pipe("run-stats lessons", "{}").json()
}

fn twenty_writers_lose_nothing(sandbox: &Sandbox, journal: &str) {
    std::thread::scope(|scope| {
        for writer in 0..20 {
            scope.spawn(move || record(sandbox, &dossier(&format!("r{writer}"), 1 << writer)));
        }
    });
    assert_eq!(sandbox.ok(journal).lines().count(), 20);
    assert_eq!(lessons(sandbox)["daily"]["tokens"], (1 << 20) - 1);
}

#[test]
fn twenty_writers_to_one_branch_lose_nothing() {
    let sandbox = with_origin();
    twenty_writers_lose_nothing(&sandbox, ON_BRANCH);
    assert_eq!(sandbox.ok("git for-each-ref --format='%(refname)'"), "refs/heads/main");
    assert_eq!(sandbox.ok("git rev-parse --is-shallow-repository"), "false");
}

#[test]
fn twenty_writers_to_one_file_lose_nothing() {
    twenty_writers_lose_nothing(&local(), LOCAL);
}

#[test]
fn twenty_writers_inside_actions_sign_in_and_lose_nothing() {
    let mut sandbox = local();
    let github = FakeGitHub::start(sandbox.root());
    github.env().iter().for_each(|(name, value)| sandbox.set(name, value));
    sandbox.set("ADL_FORGE", "");
    sandbox.set("GITHUB_ACTIONS", "true");
    sandbox.set("ADL_LOG", "text");
    sandbox.ok(&format!("git remote add origin {}", github.remote()));
    twenty_writers_lose_nothing(&sandbox, "git -C ../acme/shop.git show adl-metrics:runs.jsonl");
    assert_eq!(sandbox.run("env -u ADL_FORGE adl stats --json").json()["runs"], 20);
}

#[test]
fn a_rerun_adds_no_run_and_forgets_no_tokens() {
    for (sandbox, journal) in [(local(), LOCAL), (with_origin(), ON_BRANCH)] {
        let mut run = dossier("r1", 100);
        record(&sandbox, &run);
        record(&sandbox, &run);
        assert_eq!(sandbox.ok(journal).lines().count(), 1);

        run["next"] = json!({"status": "person", "item": 7});
        record(&sandbox, &run);
        assert_eq!(lessons(&sandbox)["daily"]["tokens"], 100, "only publishing ran again");

        run["plan"]["started_at"] = json!("2027-01-02T12:05:00Z");
        record(&sandbox, &run);
        record(&sandbox, &run);
        assert_eq!(lessons(&sandbox)["daily"]["tokens"], 200, "the model was asked again");
    }
}

#[test]
fn a_refused_push_warns_and_the_run_goes_on() {
    let sandbox = with_origin();
    sandbox.write("../origin.git/hooks/pre-receive", "#!/bin/sh\necho protected >&2; exit 1\n");
    let ran = sandbox.pipe("run-stats record", dossier("r1", 1).to_string());
    assert_eq!((ran.status, &ran.json()["stop"]), (0, &Value::Null));
    assert!(ran.stderr.contains("nothing was recorded") && ran.stderr.contains("protected"));
}

#[test]
fn a_full_file_on_the_branch_is_set_aside_and_still_read() {
    let sandbox = with_origin();
    record(&sandbox, &dossier("r1", 5));
    let line = sandbox.ok(ON_BRANCH);
    sandbox.ok("git clone -q -b adl-metrics ../origin.git ../metrics");
    sandbox.write("../metrics/runs.jsonl", line + &" ".repeat(4 << 20));
    sandbox.ok("cd ../metrics && git commit -qam grown && git push -q");

    record(&sandbox, &dossier("r2", 6));
    let files = sandbox.ok("git -C ../origin.git ls-tree --name-only adl-metrics");
    assert_eq!(files, "runs-0001.jsonl\nruns.jsonl");
    assert_eq!(lessons(&sandbox)["daily"]["tokens"], 11);
}

#[test]
fn damaged_lines_cost_no_other_record() {
    let sandbox = local();
    record(&sandbox, &dossier("r1", 1));
    let first = sandbox.ok(LOCAL);
    let long = "x".repeat(3 << 20);
    let newer = first.replace("\"format\":1", "\"format\":99").replace("r1", "r9");
    let journal = format!("\u{feff}{first}\r\n\r\n{long}\n{newer}\n{{\"format\":1,\"id\":\"cut");
    sandbox.write(".git/adl/runs.jsonl", journal);
    record(&sandbox, &dossier("r2", 2));
    assert_eq!(lessons(&sandbox)["daily"]["tokens"], 3);
}

#[test]
fn the_day_is_summed_across_every_block_of_a_long_file() {
    let sandbox = local();
    record(&sandbox, &dossier("r0", 3));
    let line = sandbox.ok(LOCAL) + "\n";
    let today = (0..9000).map(|run| line.replace("r0", &format!("r{run}")));
    let yesterday = line.replace("r0", "old").replace("01-02T12", "01-01T23");
    sandbox.write(".git/adl/runs.jsonl", yesterday + &today.collect::<String>());
    let daily = json!({"tokens": 27_000, "resets_at": "2027-01-03T00:00:00Z"});
    assert_eq!(lessons(&sandbox)["daily"], daily);
}

#[test]
fn lessons_come_from_what_recurred_in_the_last_thirty_signals_and_days() {
    let mut sandbox = local();
    let mut runs = 0;
    let mut trip = |sandbox: &Sandbox, rules: &[&str]| {
        runs += 1;
        let mut run = dossier(&format!("r{runs}"), 1);
        let findings: Vec<_> = rules.iter().map(|rule| json!({"rule": rule})).collect();
        run["guardrails"] = json!({"findings": findings});
        record(sandbox, &run);
    };
    let signals = |sandbox: &Sandbox| {
        sandbox.ok("echo {} | run-stats lessons --jq '[.lessons[].signal] | join(\" \")'")
    };
    trip(&sandbox, &["shrink", "shrink", "made_up"]);
    assert_eq!(signals(&sandbox), "", "twice in one run is once");
    trip(&sandbox, &["shrink", "made_up"]);
    assert_eq!(signals(&sandbox), "shrink");

    let five = ["unsafe_path", "elided_code", "syntax_error", "secret", "issue_fit"];
    (0..5).for_each(|_| trip(&sandbox, &five));
    trip(&sandbox, &["secret", "module_system", "check_config", "test_weakened"]);
    assert_eq!(signals(&sandbox), "secret unsafe_path elided_code");

    sandbox.set("ADL_LESSONS", "Off");
    assert_eq!(signals(&sandbox), "");
    sandbox.set("ADL_LESSONS", "");
    sandbox.set("ADL_NOW", "2027-02-01T12:00:01Z");
    assert_eq!(signals(&sandbox), "");
}

#[test]
fn records_go_to_the_named_repository_whatever_the_remote_is_called() {
    let mut sandbox = local();
    let github = FakeGitHub::start(sandbox.root());
    github.env().iter().for_each(|(name, value)| sandbox.set(name, value));
    sandbox.set("ADL_FORGE", "GitHub");
    sandbox.ok(&format!("git remote add upstream {}", github.remote()));
    record(&sandbox, &dossier("r1", 5));
    assert!(sandbox.ok("git -C ../acme/shop.git show adl-metrics:runs.jsonl").contains("r1"));
}
