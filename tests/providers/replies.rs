//! Awkward replies, from the server to the gate that has to read them.

use super::*;

const DIFF: &str = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-total = 1\n+total = 2\n";
const RISKS: &str = r#""risks":[{"axis":"robustness","risk":"total may overflow in a.py"},{"axis":"side_effects","risk":"readers of total see a new value"}]"#;

fn answering(text: &str) -> (Testbed, FakeProvider) {
    let server = FakeProvider::scripted([Response::text(text)]);
    (using("groq", &server), server)
}

fn review(reply: &str) -> Value {
    let (bed, _server) = answering(reply);
    bed.pipe("prompt-fit review | llm-call | verdict-gate review", DIFF).json()
}

fn validate(reply: &str) -> Value {
    let (bed, _server) = answering(reply);
    let issue = r#"{"item": {"title": "Add", "body": "add(1, 2) returns 3."}}"#;
    bed.pipe("prompt-fit validation | llm-call | verdict-gate validation", issue).json()
}

fn validation(valid: bool) -> Value {
    let (score, blockers) = if valid { (90, vec![]) } else { (40, vec!["B1: no criteria"]) };
    json!({"valid": valid, "score": score, "blockers": blockers, "warnings": [], "suggested_ac": []})
}

fn approval() -> String {
    format!(r#"{{"summary":"Raises total.",{RISKS},"findings":[],"fixed":[],"verdict":"APPROVE"}}"#)
}

const ANALYSIS: &str = "### Adversarial Analysis\n- Robustness: total may overflow in a.py:1\n\
                        - Side effects: readers of total in a.py:1 see a new value\n\n";

#[test]
fn only_a_verdict_line_approves_and_its_markup_does_not_matter() {
    let decision =
        |verdict: &str| review(&format!("{ANALYSIS}{verdict}"))["verdict"]["decision"].clone();
    assert_eq!(decision("__Verdict__: APPROVED"), "APPROVE");
    assert_eq!(decision("### Verdict: approved"), "APPROVE");
    assert_ne!(decision("Verdict: REQUEST_CHANGES\nOnce tested it can be APPROVED."), "APPROVE");
    assert_ne!(decision("Verdict: REQUEST_CHANGES\nVerdict: APPROVED"), "APPROVE");
}

#[test]
fn a_draft_inside_reasoning_is_not_the_answer() {
    let (draft, answer) = (validation(true), validation(false));
    for opening in ["<think>", ""] {
        assert_eq!(
            validate(&format!("{opening}{draft}?</think>{answer}"))["verdict"]["decision"],
            "invalid"
        );
    }
    assert_eq!(validate(&format!("<think>{draft}"))["again"]["reason"], "broken_reply");
}

#[test]
fn a_workflow_expression_before_the_object_does_not_hide_it() {
    assert_eq!(
        review(&format!("It reads ${{{{ env.A }}}}. {}", approval()))["verdict"]["decision"],
        "APPROVE"
    );
}

#[test]
fn cut_off_json_that_is_labelled_complete_is_not_repaired_or_asked_for_unchanged() {
    let (bed, server) =
        answering(r#"{"summary":"s","changes":[{"target_path":"m.rs","file_content":"fn main() {"#);
    bed.commit();
    let pass = "round-plan pass | prompt-fit generation | llm-call | verdict-gate generation | patch-build";
    let ran = bed.pipe(
        &format!("{pass} | {pass}"),
        r#"{"item": {"title": "Add main"}, "plan": {"stage": "generation"}}"#,
    );
    let dossier = ran.json();
    assert_eq!(
        (ran.status, &dossier["stop"]["code"], &dossier["patch"]),
        (1, &json!("broken_reply"), &Value::Null)
    );
    let told: Vec<bool> =
        server.requests().iter().map(|request| request.user().contains("cut off")).collect();
    assert_eq!(told, [false, true]);
}

#[test]
fn a_fence_inside_a_new_file_does_not_cut_it_short() {
    let page = "# Title\n\n```sh\nmake\n```\n\nThe end.\n";
    let build = |wrapped: String| {
        let (bed, _server) =
            answering(&format!("{{\"summary\":\"Adds a page.\"}}\nguide.md\n{wrapped}"));
        bed.commit();
        let commit = bed.pipe("llm-call --prompt - | patch-build --jq .patch.commit", "hi");
        (commit.status == 0)
            .then(|| bed.run(&format!("git show {}:guide.md", commit.stdout.trim())).stdout)
    };
    assert_eq!(
        build(format!("<<<<<<< SEARCH\n=======\n{page}>>>>>>> REPLACE\n")).as_deref(),
        Some(page)
    );
    assert!(build(format!("```\n{page}```\n")).is_none_or(|saved| saved == page));
}

#[test]
fn code_that_did_not_fit_is_never_approved() {
    let (bed, server) = answering(&approval());
    let diff = format!("--- a/a.py\n+++ b/a.py\n@@ -0,0 +1 @@\n+{}\n", "word ".repeat(2000));
    let dossier = bed
        .pipe("prompt-fit review --max-input-tokens 1200 | llm-call | verdict-gate review", diff)
        .json();
    assert_eq!(
        (&dossier["coverage"]["omitted"], &dossier["verdict"]["decision"]),
        (&json!(["a.py"]), &json!("WITHHELD"))
    );
    assert!(server.requests()[0].user().contains("a.py (no room)"));
}
