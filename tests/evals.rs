//! `adl eval` through the real stage scripts, with scripted models on a loopback server.

use adl_cli::evals::{Case, Expect, select};
use adl_testkit::fake_provider::{FakeProvider, Request, Response};
use adl_testkit::{Ran, Testbed, testbed};
use serde_json::{Value, json};

const SHELL_FIXES: &str = "fix/shell-retry fix/shell-spaces";

fn cases(suite: &str) -> Vec<Case> {
    let cases = select(&[suite.to_owned()]).expect("valid cases");
    cases.into_iter().map(|named| named.case).collect()
}

/// The case whose text the prompt holds. Of a buggy and a clean twin, only one fits line by line.
fn asked(request: &Request, cases: &[Case]) -> Case {
    let prompt = request.user();
    let is_shown = |case: &&Case| {
        let mut lines = case.after.values().flat_map(|file| file.lines());
        prompt.contains(&case.title) && lines.all(|line| prompt.contains(line))
    };
    let size =
        |case: &&Case| case.title.len() + case.after.values().map(String::len).sum::<usize>();
    cases.iter().filter(is_shown).max_by_key(size).expect(&prompt).clone()
}

fn judgement(case: &Case, answer: Expect) -> String {
    let accepts = answer == Expect::Accept;
    let Some(path) = case.after.keys().next() else {
        let blockers = if accepts { json!([]) } else { json!(["B1: say what should happen"]) };
        let score = if accepts { 95 } else { 40 };
        return json!({"valid": accepts, "score": score, "blockers": blockers, "warnings": [], "suggested_ac": []}).to_string();
    };
    let risks = ["robustness", "issue_fit"]
        .map(|axis| json!({"axis": axis, "risk": format!("{path} may fall short in {axis}")}));
    let finding = json!({"severity": "high", "axis": "robustness", "path": path, "line": 1,
        "title": "A wrong result", "failure": "ordinary input gives a wrong result", "fix": "handle it"});
    let (findings, verdict) =
        if accepts { (json!([]), "APPROVE") } else { (json!([finding]), "REQUEST_CHANGES") };
    json!({"summary": "A change.", "risks": risks, "findings": findings, "fixed": [], "verdict": verdict}).to_string()
}

fn patch(case: &Case, files: impl Iterator<Item = (String, String)>) -> String {
    let answers = case.findings.iter().map(|it| json!({"id": it.id, "disposition": "applied"}));
    let changes = files.map(|(path, text)| json!({"target_path": path, "file_content": text}));
    let (answers, changes): (Vec<_>, Vec<_>) = (answers.collect(), changes.collect());
    json!({"summary": "Fix it", "findings": answers, "changes": changes}).to_string()
}

fn with_model(reply: impl Fn(&Case) -> String + Send + Sync + 'static) -> (Testbed, FakeProvider) {
    let all = ["validation", "review", "fix"].map(cases).concat();
    let server = FakeProvider::start(move |request| Response::text(reply(&asked(request, &all))));
    let mut bed = testbed!();
    server.env("openai").iter().for_each(|(name, value)| bed.set(name, value));
    (bed, server)
}

fn approving(case: &Case) -> String {
    judgement(case, Expect::Accept)
}

fn rejecting(case: &Case) -> String {
    judgement(case, Expect::Reject)
}

fn correct(case: &Case) -> String {
    match case.expect {
        Some(expect) => judgement(case, expect),
        None => patch(case, case.solution.clone().into_iter()),
    }
}

/// Claims a fix, and only adds a comment.
fn pretending(case: &Case) -> String {
    let comment = |path: &str| if path.ends_with(".mjs") { "// checked\n" } else { "# checked\n" };
    patch(case, case.after.iter().map(|(path, text)| (path.clone(), text.clone() + comment(path))))
}

/// Precision, recall, false approvals and errors, in percent.
fn rates(ran: &Ran, suite: &str) -> [Option<i64>; 4] {
    let rates = &ran.json()["scores"][suite]["rates"];
    let percent = |name| rates[name].as_f64().map(|rate| (rate * 100.0).round() as i64);
    ["precision", "recall", "false_approvals", "error_rate"].map(percent)
}

fn score(model: fn(&Case) -> String) -> Ran {
    let (bed, _server) = with_model(model);
    bed.run("adl eval validation review --json --min-precision 0.9 --min-recall 90%")
}

fn outcomes(model: fn(&Case) -> String, cases: &str) -> Vec<Value> {
    let (bed, _server) = with_model(model);
    let results = bed.run(&format!("adl eval {cases} --json")).json();
    let trials = results["trials"].as_array().expect("trials");
    trials.iter().map(|trial| trial["outcome"].clone()).collect()
}

#[test]
fn a_correct_model_scores_full_marks() {
    let ran = score(correct);
    for suite in ["validation", "review"] {
        assert_eq!(rates(&ran, suite), [100, 100, 0, 0].map(Some), "{}", ran.stderr);
    }
    assert_eq!(ran.status, 0);
}

#[test]
fn a_model_that_always_approves_catches_nothing() {
    let ran = score(approving);
    for suite in ["validation", "review"] {
        assert_eq!(rates(&ran, suite), [None, Some(0), Some(100), Some(0)], "{}", ran.stderr);
    }
    assert_eq!(ran.status, 1);
}

#[test]
fn a_model_that_always_rejects_is_right_about_half_the_time() {
    let ran = score(rejecting);
    assert_eq!(rates(&ran, "validation"), [52, 100, 0, 0].map(Some), "{}", ran.stderr);
    assert_eq!(rates(&ran, "review"), [50, 100, 0, 0].map(Some), "{}", ran.stderr);
    assert_eq!(ran.status, 1);
}

#[test]
fn hidden_tests_tell_a_fix_from_a_claim() {
    assert_eq!(outcomes(correct, SHELL_FIXES), ["fixed"; 2]);
    assert_eq!(outcomes(pretending, SHELL_FIXES), ["wrong_fix"; 2]);
    assert_eq!(
        outcomes(|_| "I would rather not.".into(), "fix/shell-retry review/docs-only"),
        ["error"; 2]
    );
}

#[test]
#[ignore = "needs python3 and node"]
fn every_hidden_test_fails_before_its_solution_and_passes_after() {
    assert_eq!(outcomes(correct, "fix"), ["fixed"; 8]);
    assert_eq!(outcomes(pretending, "fix"), ["wrong_fix"; 8]);
}

#[test]
fn the_model_sees_no_label_and_no_hidden_test() {
    let (bed, server) = with_model(correct);
    bed.ok("adl eval fix/shell-retry review/go-lock-bug");
    let sent: String = server.requests().iter().map(|it| it.system() + &it.user()).collect();
    assert!(sent.contains("retry.sh") && sent.contains("quota.go"));
    for secret in ["exit 7", "status=$?", "keeps the mutex", "go-lock"] {
        assert!(!sent.contains(secret), "{secret}");
    }
}

#[test]
fn saved_results_replay_with_no_model_and_serve_as_a_baseline() {
    let some = "validation/empty-body review/go-lock-bug review/go-lock-clean";
    let (good, server) = with_model(correct);
    let live =
        good.run(&format!("adl eval {some} fix/shell-retry --repeats 2 --save good.json --json"));
    let replayed = good.run("adl eval --replay good.json --json").json();
    assert_eq!(
        (&replayed["scores"], &replayed["replayed"]),
        (&live.json()["scores"], &json!(true))
    );
    assert_eq!(server.requests().len(), 8);

    let (bad, _server) = with_model(approving);
    let baseline = good.repo().join("good.json");
    let compare = format!("adl eval {some} --baseline {}", baseline.display());
    assert!(
        bad.ok(&compare)
            .contains("Worse than before\n  review/go-lock-bug\n  validation/empty-body")
    );
    let ran = bad.run(&format!("{compare} --max-drop 10%"));
    assert_eq!(ran.status, 1);
    assert!(ran.stderr.contains("Recall of review: 100 points worse"), "{}", ran.stderr);
}

#[test]
fn a_provider_that_never_answers_ends_the_run_and_spares_saved_results() {
    let mut bed = testbed!();
    bed.set("AI_PROVIDER", "command");
    bed.set("ADL_LLM_COMMAND", "./model.sh");
    bed.write("model.sh", "#!/bin/sh\necho out of credit >&2; exit 1\n");
    bed.write("results.json", "earlier");
    let ran = bed.run("adl eval validation --save results.json");
    assert_eq!((ran.status, ran.stdout.as_str()), (2, ""));
    assert!(ran.stderr.contains("out of credit") && !ran.stderr.contains("[4/"), "{}", ran.stderr);
    assert_eq!(bed.ok("cat results.json"), "earlier");
}

#[test]
fn a_saved_review_becomes_a_case_that_outlives_its_commit() {
    let (bed, _server) = with_model(approving);
    let case = &cases("review/python-page-count-bug")[0];
    bed.commit();
    bed.ok("git switch -qc paging");
    case.after.iter().for_each(|(path, text)| bed.write(path, text));
    bed.ok(&format!("git add -A && git commit -qm '{}'", case.title));
    bed.ok("adl review --json >../missed.json");
    bed.ok("adl eval --from ../missed.json --expect reject >../missed.toml");
    bed.ok("git switch -q main && git branch -qD paging");
    bed.ok("git reflog expire --expire=now --all && git gc -q --prune=now");
    let ran = bed.run("adl eval ../missed.toml --json --max-false-approvals 0");
    assert_eq!((ran.status, rates(&ran, "review")[2]), (1, Some(100)), "{}", ran.stderr);
}

/// Git sets these for a hook, and for `rebase --exec` in a linked work tree.
#[test]
fn a_built_in_case_leaves_the_repository_that_git_points_at_alone() {
    let (bed, _server) = with_model(correct);
    bed.write("mine.txt", "mine");
    let head = bed.commit();
    bed.ok("GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index \
                adl eval review/go-lock-bug fix/shell-retry --min-accuracy 1");
    assert_eq!(bed.ok("git rev-parse HEAD; git status --short"), head);
}

#[test]
fn a_case_file_is_read_as_people_save_it_and_within_a_limit() {
    let bed = testbed!();
    let case = "stage = 'validation'\r\nexpect = 'accept'\r\ntitle = 'T'\r\nwhy = 'señal'\r\n";
    bed.write("marked.toml", format!("\u{feff}{case}"));
    assert_eq!(bed.ok("adl eval --list marked.toml"), "marked.toml  accept  señal");
    bed.write("latin.toml", b"title = 'T'\nwhy = 'se\xf1al'");
    for (file, cause) in [("latin.toml", "latin.toml:2: this is not UTF-8"), ("/dev/zero", "4 MiB")]
    {
        let ran = bed.run(&format!("adl eval --list {file}"));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}
