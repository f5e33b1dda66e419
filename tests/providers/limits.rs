//! Budgets, rate limits and caps.

use std::sync::Barrier;
use std::time::Duration;

use adl_testkit::fake_provider::groq_free_tier;

use super::*;

fn prompts(count: usize, words: usize) -> Value {
    let prompt =
        |n| json!({"id": format!("p{n}"), "user": format!("{n}{}", " word".repeat(words))});
    json!({"prompts": (0..count).map(prompt).collect::<Vec<_>>()})
}

fn free_tier() -> FakeProvider {
    FakeProvider::start(groq_free_tier(Duration::from_secs(1), |_| Response::text("ok")))
}

#[test]
fn a_request_above_the_whole_minute_is_not_sent_or_waited_on() {
    let server = free_tier();
    let mut bed = using("groq", &server);
    configure(&mut bed, "review_max_tokens: 9000");
    assert_failed(&say_hi(&bed), "groq_tokens_per_minute less review_max_tokens");
    assert!(server.requests().is_empty());

    // Config that claims a higher limit than the account has leaves it to the server.
    configure(&mut bed, "review_max_tokens: 9000\ngroq_tokens_per_minute: 50000");
    assert_failed(&say_hi(&bed), "HTTP 413");
    assert_eq!(server.statuses(), [413]);
}

#[test]
fn an_oversize_request_is_not_waited_on_when_the_server_calls_it_a_429() {
    let limits = [("limit", "100"), ("remaining", "100"), ("reset", "0s")];
    let refusal = Response::error(429, "rate_limit_exceeded", "too large");
    let refusal = limits.iter().fold(refusal, |sent, (part, value)| {
        sent.header(&format!("x-ratelimit-{part}-tokens"), value)
    });
    let (ran, statuses) = ask("openai", [refusal.clone()]);
    assert_failed(&ran, "a minute allows 100");
    assert_eq!(statuses, [429]);

    // A server that names a wait does not count the whole output cap.
    let responses = [refusal.header("retry-after", 0), Response::text("ok")];
    assert_replied(&ask("anthropic", responses).0, "ok");
}

#[test]
fn only_the_prompt_that_is_too_large_for_groq_goes_to_the_fallback() {
    let (groq, anthropic) = (free_tier(), FakeProvider::scripted([Response::text("ok")]));
    let mut bed = using("anthropic", &anthropic);
    point_at(&mut bed, "groq", &groq);
    let dossier = json!({"prompts": [{"user": "word ".repeat(7000)}, {"user": "hi"}]});
    let replies = &bed.pipe("llm-call", dossier.to_string()).json()["replies"];
    assert_eq!([&replies[0]["provider"], &replies[1]["provider"]], ["anthropic", "groq"]);
    assert_eq!(groq.statuses(), [200]);
}

#[test]
fn full_prompts_are_paced_so_that_none_is_refused() {
    let server = free_tier();
    let ran = using("groq", &server).pipe("llm-call", prompts(3, 6000).to_string());
    assert_eq!((ran.status, server.statuses()), (0, vec![200; 3]), "{}", ran.stderr);
}

#[test]
fn prompts_run_side_by_side_and_replies_keep_their_order() {
    let all_arrived = Barrier::new(4);
    let server = FakeProvider::start(move |request| {
        all_arrived.wait();
        Response::text(request.user())
    });
    let ran = using("anthropic", &server)
        .pipe("llm-call --deadline 30 --jq '.replies[].text'", prompts(4, 0).to_string());
    assert_eq!(ran.stdout, "0\n1\n2\n3\n");
}

#[test]
fn a_server_that_cut_the_prompt_is_an_error() {
    let server = FakeProvider::scripted([chat(json!("looks fine"), "stop")]);
    assert_failed(
        &using("openai", &server).pipe("llm-call", prompts(1, 5000).to_string()),
        "cut the prompt",
    );
}

#[test]
fn a_call_that_could_pass_a_cap_is_not_made() {
    let server = FakeProvider::scripted([Response::text("ok")]);
    let spent = json!({"event": "call", "usage": {"input_tokens": 10_000, "cost_usd": 4.9}});
    let bed = using("anthropic", &server);
    for (plan, ledger, cap) in [
        (json!({"tokens_left": 15_000}), json!([]), "token cap"),
        (json!({}), json!([spent]), "max_cost_usd"),
    ] {
        let ran = bed.pipe(
            "llm-call",
            json!({"plan": plan, "ledger": ledger, "prompts": [{"user": "hi"}]}).to_string(),
        );
        assert_eq!((ran.status, &ran.json()["stop"]["code"]), (1, &json!("spend_cap")));
        assert!(ran.stderr.contains(cap), "{}", ran.stderr);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_cap_with_room_for_one_worst_case_lets_calls_through_in_turn() {
    let server = FakeProvider::scripted([Response::text("ok")]);
    let mut dossier = prompts(4, 0);
    dossier["plan"] = json!({"tokens_left": 20_000});
    assert_eq!(
        using("anthropic", &server)
            .pipe("llm-call --jq '.replies | length'", dossier.to_string())
            .stdout,
        "4\n"
    );
}

#[test]
fn a_rerun_pays_only_for_prompts_that_have_no_reply() {
    let server = FakeProvider::scripted([
        Response::text("a"),
        Response::error(400, "x", "no"),
        Response::text("b"),
    ]);
    let bed = using("groq", &server);
    let first = bed.pipe("llm-call --jq 'del(.stop)'", prompts(2, 0).to_string());
    let second =
        bed.pipe("llm-call | llm-call --jq '.replies[].text, (.ledger | length)'", first.stdout);
    assert_eq!(
        (first.status, second.stdout.as_str(), server.statuses()),
        (2, "a\nb\n3\n", vec![200, 400, 200])
    );
}
