//! The whole loop, on default settings, against a server that enforces Groq's free tier.

use std::time::Duration;

use adl_testkit::fake_provider::{Request, groq_free_tier};

use super::*;

const BUG: &str = "    echo $(( subtotal + discount ))\n";
const FIX: &str = "    echo $(( subtotal - discount ))\n";

fn thousand_lines() -> String {
    let function = |n: usize| match n {
        137 => format!("discounted_total() {{\n    local subtotal=$1 discount=$2\n{BUG}}}\n\n"),
        n => format!(
            "shipping_rate_{n}() {{\n    local weight=$1 distance=$2\n    echo $(( weight * {n} + distance / 7 ))\n}}\n\n"
        ),
    };
    (1..=200).map(function).collect()
}

/// A scripted model that can only edit and approve what its prompt shows.
fn model(request: &Request) -> Response {
    let (system, user) = (request.system(), request.user());
    Response::text(if system.contains("suggested_ac") {
        json!({"valid": true, "score": 95, "blockers": [], "warnings": [], "suggested_ac": []})
            .to_string()
    } else if system.contains("<<<<<<< SEARCH") && user.contains(BUG) {
        format!(
            "{{\"summary\": \"Subtract the discount.\"}}\nshop.sh\n<<<<<<< SEARCH\n{BUG}=======\n{FIX}>>>>>>> REPLACE\n"
        )
    } else if user.contains(&format!("683 +{FIX}")) {
        let risks = json!([
            {"axis": "robustness", "risk": "discounted_total goes negative for a large discount"},
            {"axis": "side_effects", "risk": "callers of discounted_total see a lower value"},
        ]);
        json!({"summary": "Subtracts the discount.", "risks": risks, "findings": [], "fixed": [], "verdict": "APPROVE"}).to_string()
    } else {
        "I was not shown the code.".to_owned()
    })
}

#[test]
fn a_bug_in_a_thousand_line_file_reaches_approval() {
    let server = FakeProvider::start(groq_free_tier(Duration::from_secs(5), model));
    let bed = using("groq", &server);
    let source = thousand_lines();
    assert!(source.lines().count() == 1000 && adl_tokens::Tokenizer::O200k.count(&source) > 5000);
    bed.write("shop.sh", &source);
    bed.write("check.sh", ". ./shop.sh; [ \"$(discounted_total 10 3)\" = 7 ]\n");
    bed.write(
        ".autonomous-dev-loop/review-evidence.yaml",
        "checks:\n  test:\n    command: bash check.sh\n",
    );
    bed.commit();
    bed.ok("adl issue 'Discounts raise the price' --body 'discounted_total 10 3 prints 13. It should print 7.'");

    let ran = bed.run("adl run 1");
    assert_eq!(ran.status, 0, "{ran:#?}");
    assert_eq!(bed.run("git show ai/issue-1:shop.sh").stdout, source.replace(BUG, FIX));
    assert_eq!(
        server.statuses().into_iter().filter(|&status| status != 429).collect::<Vec<_>>(),
        [200; 3]
    );
}
