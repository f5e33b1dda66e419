//! A reviewer that looks before it answers.

use serde_json::json;

use super::*;

const REVIEW: &str = "adl review --json";

fn on_a_branch() -> Testbed {
    let bed = shop("");
    bed.ok("git checkout -qb work; sed -i.old 's/+ /- /' lib/sums.sh; git commit -qam Subtract");
    bed.ok("rm lib/sums.sh.old");
    bed
}

fn approval(need_files: &[&str]) -> String {
    let risks = json!([
        {"axis": "robustness", "risk": "net goes negative for a large discount"},
        {"axis": "side_effects", "risk": "callers of net in lib/sums.sh see a lower value"},
    ]);
    json!({"summary": "s", "risks": risks, "verdict": "APPROVE", "need_files": need_files})
        .to_string()
}

#[test]
fn a_reviewer_looks_and_then_answers() {
    let bed = on_a_branch();
    let ran = play(&bed, REVIEW, &[approval(&["test.sh", ".env"]), approval(&[])]);
    assert_eq!(
        (&ran.json()["verdict"]["decision"], turns(&bed)),
        (&json!("APPROVE"), 2),
        "{ran:#?}"
    );
    assert!(news(&bed, 2).contains("1|. lib/sums.sh") && !sent(&bed, 2).contains("horse"));
    assert_eq!(ran.json()["coverage"]["shown"], json!(["lib/sums.sh"]));
}

#[test]
fn a_verdict_that_comes_with_requests_never_approves() {
    let bed = on_a_branch();
    bed.ok("git checkout -q main; echo 'caps: {turns: 2}' > .autonomous-dev-loop/loop.yaml");
    bed.commit();
    bed.ok("git checkout -q work");
    let ran = play(&bed, REVIEW, &[approval(&["test.sh"])]);
    assert_eq!(
        (&ran.json()["verdict"]["decision"], turns(&bed)),
        (&json!("WITHHELD"), 2),
        "{ran:#?}"
    );
}

#[test]
fn only_the_broken_part_of_a_split_review_is_asked_again() {
    let bed = on_a_branch();
    bed.ok("for name in a b; do seq 1000 1300 | sed \"s/^/echo $name/\" > $name.sh; done");
    bed.commit();
    let turn = "round-plan pass | repo-lookup | prompt-fit review --max-input-tokens 7000 | llm-call | verdict-gate review";
    let script = format!("forge-call read --branch | check-run | {turn} | {turn}");
    let ran = play(&bed, &script, &[approval(&[]), "Hm.".into(), approval(&[])]);
    let dossier = ran.json();
    assert_eq!(
        (dossier["prompts"].as_array().map(Vec::len), turns(&bed)),
        (Some(2), 3),
        "{ran:#?}"
    );
    assert!(sent(&bed, 3).starts_with(&sent(&bed, 2)));
    assert_eq!(dossier["verdict"]["decision"], "APPROVE");
}
