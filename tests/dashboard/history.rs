//! Takes seven issues through the real loop, with model-written replies from a loopback server.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use adl_testkit::fake_provider::{FakeProvider, Response};
use adl_testkit::{Testbed, testbed};
use serde_json::json;

const MARKUP_TITLE: &str = "Show <b>bold</b> & \"quoted\" <img src=x> text";
const CHECKS: &str = "checks:\n  test:\n    command: '! grep -rq TODO lib'\n";
const PROVIDER_ERROR: &str = "error";

struct History {
    bed: Testbed,
    replies: Arc<Mutex<VecDeque<String>>>,
    issues: u32,
}

/// A repository in which three issues were merged, one waits approved, and three need a person.
pub fn make() -> Testbed {
    let replies = Arc::new(Mutex::new(VecDeque::<String>::new()));
    let queue = Arc::clone(&replies);
    let server = FakeProvider::start(move |request| {
        let reply = queue.lock().expect("a lock").pop_front().expect("one more reply");
        let prompt = request.user();
        let finding = prompt.lines().find_map(|line| Some(line.split_once(" [high] ")?.0));
        match reply.as_str() {
            PROVIDER_ERROR => Response::error(400, "json_validate_failed", "try again"),
            _ => Response::text(answering(&reply, finding)),
        }
    });
    let mut bed = testbed!();
    server.env("anthropic").iter().for_each(|(name, value)| bed.set(name, value));
    bed.write(".autonomous-dev-loop/review-evidence.yaml", CHECKS);
    bed.write(".autonomous-dev-loop/growth.yaml", "budget:\n  src: 10\n");
    bed.write("lib/shop.py", "OPEN = True\n");
    bed.commit();
    let mut history = History { bed, replies, issues: 0 };

    let path = "lib/vat.py";
    history.run("Add VAT to the cart total", [ready(), module(path, 3), approve(path)]);
    history.bed.ok("git merge -q ai/issue-1");

    let path = "lib/coupons.py";
    let fixed = [reject(path, "robustness", "An empty code is accepted"), module(path, 8)];
    let replies =
        [&[ready(), PROVIDER_ERROR.into(), module(path, 4)], &fixed[..], &[approve(path)]];
    history.run("Refuse expired coupons", replies.concat());
    history.bed.ok(
        "git merge -q --squash ai/issue-2 && git commit -qm squashed && git branch -qD ai/issue-2",
    );

    let blocked = json!({"valid": false, "score": 40, "blockers": ["B1: say what should happen"], "warnings": [], "suggested_ac": []});
    history.run(MARKUP_TITLE, [blocked.to_string()]);

    let workflow = || module(".github/release.py", 2);
    history.run("Publish a nightly build", [ready(), workflow(), workflow()]);

    let path = "lib/export.py";
    let first = [ready(), module(path, 3), reject(path, "robustness", "Quotes are not doubled")];
    let second = [module(path, 8), reject(path, "issue_fit", "The header row is missing")];
    history.run(
        "Export orders as CSV",
        [&first[..], &second, &[module(path, 16), approve(path)]].concat(),
    );
    history.bed.ok("git merge -q ai/issue-5");

    let path = "lib/stock.py";
    let red = module(path, 5).replace("RULE_1 = 1", "RULE_1 = 1  # TODO");
    history.run("Warn when stock runs low", [ready(), red, module(path, 5), approve(path)]);

    let unargued = json!({"summary": "Fine.", "risks": [], "findings": [], "verdict": "APPROVE"});
    let [once, twice] = [unargued.to_string(), unargued.to_string()];
    history.run("Round prices to whole cents", [ready(), module("lib/cents.py", 2), once, twice]);
    history.bed
}

impl History {
    fn run(&mut self, title: &str, replies: impl Into<VecDeque<String>>) {
        self.issues += 1;
        *self.replies.lock().expect("a lock") = replies.into();
        self.bed.ok(&format!("adl issue '{title}' --body 'It should do what the title says.'"));
        let ran = self.bed.run(&format!("adl run {}", self.issues));
        assert!(ran.status < 2, "{ran:#?}");
    }
}

/// Finding ids are known only once the prompt shows them.
fn answering(reply: &str, finding: Option<&str>) -> String {
    let applied = finding.map(|id| json!({"id": id, "disposition": "applied"}));
    let reply = reply.replace("\"APPLIED\"", &json!(applied.as_slice()).to_string());
    reply.replace("\"FIXED\"", &json!(finding.as_slice()).to_string())
}

fn ready() -> String {
    json!({"valid": true, "score": 90, "blockers": [], "warnings": [], "suggested_ac": []})
        .to_string()
}

fn module(path: &str, lines: u32) -> String {
    let text: String = (1..=lines).map(|line| format!("RULE_{line} = {line}\n")).collect();
    let changes = json!([{"target_path": path, "file_content": text}]);
    json!({"summary": "Add the rules", "findings": "APPLIED", "changes": changes}).to_string()
}

fn approve(path: &str) -> String {
    review(path, json!([]), "APPROVE")
}

fn reject(path: &str, axis: &str, title: &str) -> String {
    let line = if axis == "robustness" { 1 } else { 8 };
    let finding = json!({"severity": "high", "axis": axis, "path": path, "line": line,
        "title": title, "failure": title, "fix": axis});
    review(path, json!([finding]), "REQUEST_CHANGES")
}

fn review(path: &str, findings: serde_json::Value, verdict: &str) -> String {
    let risks = ["robustness", "side_effects"]
        .map(|axis| json!({"axis": axis, "risk": format!("{path} may fall short in {axis}")}));
    json!({"summary": "Adds rules.", "risks": risks, "findings": findings, "fixed": "FIXED", "verdict": verdict}).to_string()
}
