//! A model that answers every stage at once. Its one subject is `answer.txt`, which should say 42.

use adl_testkit::fake_provider::{FakeProvider, Request, Response};
use regex::Regex;
use serde_json::json;

/// In every review, so that a report which quotes it has heard from the model.
pub const SUMMARY: &str = "The instant model has read this.";

pub fn start() -> FakeProvider {
    let finding = Regex::new(r"(\S+) \[(?:high|medium|low)\]").expect("a valid pattern");
    FakeProvider::start(move |request| Response::text(answer(request, &finding)))
}

fn answer(request: &Request, finding: &Regex) -> String {
    let (system, user) = (request.system(), request.user());
    let edit = |old| {
        format!("answer.txt\n<<<<<<< SEARCH\nanswer = {old}\n=======\nanswer = 42\n>>>>>>> REPLACE")
    };
    if system.starts_with("You judge") {
        json!({"valid": true, "score": 95, "blockers": [], "warnings": [], "suggested_ac": []})
            .to_string()
    } else if system.starts_with("You review") {
        review(user.contains("+answer = 41"))
    } else if system.starts_with("You implement") {
        format!("{}\n{}", json!({"summary": "Set the answer"}), edit(40))
    } else if system.starts_with("You answer") {
        let applied = |id: &str| json!({"id": id, "disposition": "applied", "reason": "It is 42."});
        let findings: Vec<_> = finding.captures_iter(&user).map(|id| applied(&id[1])).collect();
        format!("{}\n{}", json!({"summary": "Mend the answer", "findings": findings}), edit(41))
    } else {
        SUMMARY.into()
    }
}

fn review(is_faulty: bool) -> String {
    let risks = json!([
        {"axis": "robustness", "risk": "the input may be empty"},
        {"axis": "side_effects", "risk": "a caller may be missed"},
    ]);
    let fault = json!({
        "severity": "high", "axis": "issue_fit", "path": "answer.txt", "line": 1,
        "quote": "answer = 41", "title": "The answer is off by one",
        "failure": "A reader gets 41.", "fix": "Write 42.",
    });
    let (verdict, findings) =
        if is_faulty { ("REQUEST_CHANGES", vec![fault]) } else { ("APPROVE", Vec::new()) };
    json!({"summary": SUMMARY, "risks": risks, "findings": findings, "verdict": verdict})
        .to_string()
}
