//! What is tried again, what is not, and what the user is told.

use super::*;

#[test]
fn a_retry_comes_no_sooner_than_the_server_asks() {
    let limited = Response::error(429, "rate_limit_exceeded", "slow down");
    let in_two_seconds = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(2);
    let date = in_two_seconds.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
    let server = FakeProvider::scripted([
        limited.clone().header("retry-after", date),
        limited.header("retry-after", 2),
        Response::text("ok"),
    ]);
    assert_replied(&say_hi(&using("groq", &server)), "ok");
    let times: Vec<_> = server.requests().iter().map(|request| request.received).collect();
    let second =
        jiff::Timestamp::now() - times[1].elapsed() + jiff::SignedDuration::from_millis(50);
    assert!(second.as_second() >= in_two_seconds.as_second());
    assert!((times[2] - times[1]).as_secs() >= 2);
}

#[test]
fn a_spent_daily_quota_defers_the_stage_until_its_reset() {
    let spent =
        Response::error(429, "rate_limit_exceeded", "tokens per day").header("retry-after", 7200);
    let server = FakeProvider::scripted([spent]);
    let mut bed = using("groq", &server);
    bed.set("ADL_NOW", "2027-01-02T00:00:00Z");
    let ran = bed.pipe("llm-call", r#"{"plan": {}, "prompts": [{"user": "a"}, {"user": "b"}]}"#);
    let stop = &ran.json()["stop"];
    assert_eq!((ran.status, server.statuses(), ran.stderr.lines().count()), (0, vec![429], 1));
    assert_eq!(
        [&stop["kind"], &stop["code"], &stop["until"]],
        ["skipped", "deferred", "2027-01-02T02:00:01Z"]
    );
    assert_eq!(say_hi(&bed).status, 1, "outside a stage, no reply is no success");
}

#[test]
fn credit_is_judged_by_the_error_code_and_not_by_its_words() {
    let (ran, statuses) = ask("openai", [Response::error(429, "insufficient_quota", "pay")]);
    assert_failed(&ran, "insufficient_quota");
    assert_eq!(statuses, [429]);

    let wordy = Response::error(429, "rate_limit_exceeded", "insufficient_quota for now")
        .header("retry-after", 0);
    let (ran, statuses) = ask("openai", [wordy]);
    assert_failed(&ran, "HTTP 429");
    assert_eq!(statuses, [429, 429, 429]);
}

#[test]
fn overload_is_retried_as_a_status_and_inside_a_stream_whose_text_is_dropped() {
    let broken_stream = Response::events([
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 10}}}),
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": "half"}}),
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "busy"}}),
    ]);
    let overloaded = Response::error(529, "overloaded_error", "busy");
    let (ran, statuses) = ask("anthropic", [overloaded, broken_stream, Response::text("ok")]);
    assert_replied(&ran, "ok");
    assert_eq!(statuses, [529, 200, 200]);
    let attempts = ran.json()["ledger"].as_array().unwrap().clone();
    let failed_and_billed =
        |call: &Value| (call["error"].is_string(), call["usage"]["input_tokens"] != 0);
    assert!(attempts.iter().map(failed_and_billed).eq([
        (true, false),
        (true, true),
        (false, true)
    ]));
}

#[test]
fn a_stream_that_just_stops_is_no_reply() {
    let stopped = Response::events([json!({"choices": [{"delta": {"content": "half"}}]})]);
    assert_replied(&ask("openai", [stopped, Response::text("ok")]).0, "ok");
}

#[test]
fn a_bad_generation_is_retried_although_it_is_a_400() {
    let slip = Response::error(400, "json_validate_failed", "bad JSON");
    let (ran, statuses) = ask("groq", [slip, Response::text("ok")]);
    assert_replied(&ran, "ok");
    assert_eq!(statuses, [400, 200]);

    let off_schema = json!({"content": [{"type": "text", "text": "{"}], "stop_reason": "schema_enforcement_failed"});
    assert_replied(
        &ask("anthropic", [Response::json(200, off_schema), Response::text("ok")]).0,
        "ok",
    );
}

#[test]
fn an_unusable_reply_names_its_cause_is_billed_and_is_not_asked_for_again() {
    let message = |stop_reason: &str| {
        let content = json!([{"type": "text", "text": "so"}]);
        Response::json(
            200,
            json!({"content": content, "stop_reason": stop_reason, "stop_details": {"category": "cyber"}}),
        )
    };
    let refusal = json!({"choices": [{"message": {"content": null, "refusal": "I won't"}, "finish_reason": "stop"}]});
    for (provider, response, cause) in [
        ("groq", chat(Value::Null, "length"), "reasoning used the whole output allowance"),
        ("groq", chat(json!(""), "length"), "raise review_max_tokens"),
        ("groq", chat(json!(r#"{"path":"m.rs","content":"fn main() {"#), "length"), "truncated"),
        ("groq", chat(json!(" \n"), "stop"), "the reply is empty"),
        ("openai", chat(json!("so"), "content_filter"), "content_filter"),
        ("openai", Response::json(200, refusal), "refused to answer (I won't)"),
        ("anthropic", message("refusal"), "category cyber"),
        ("anthropic", message("max_tokens"), "truncated"),
        ("anthropic", message("something_new"), "stop_reason something_new"),
    ] {
        let (ran, statuses) = ask(provider, [response]);
        assert_failed(&ran, cause);
        assert_eq!(statuses, [200], "{cause}");
        assert!(ran.json()["ledger"][0]["usage"]["input_tokens"].as_u64() > Some(0), "{cause}");
    }
}

#[test]
fn a_200_that_holds_no_answer_is_a_failure() {
    for (provider, body, cause) in [
        (
            "openai",
            json!({"error": {"code": 402, "message": "no credit"}}),
            "inside HTTP 200: no credit",
        ),
        ("openai", json!({"choices": []}), "choices[0].message.content"),
        ("openai", json!("<html>"), "cannot be read"),
        ("anthropic", json!({}), "content[].text"),
    ] {
        assert_failed(&ask(provider, [Response::json(200, body)]).0, cause);
    }
}

#[test]
fn keep_alives_do_not_put_off_the_deadline_and_a_final_event_ends_the_call() {
    let stalled = FakeProvider::scripted([Response::events([]).never_ending()]);
    assert_failed(
        &using("openai", &stalled).pipe("llm-call --prompt - --deadline 1", "hi"),
        "timed out",
    );

    for provider in ["openai", "anthropic"] {
        let lingering = FakeProvider::scripted([Response::text("all of it").never_ending()]);
        let mut bed = using(provider, &lingering);
        configure(&mut bed, &format!("{provider}_stream: true\n{provider}_deadline_seconds: 20"));
        assert_replied(&say_hi(&bed), "all of it");
    }
}

#[test]
fn the_fallback_gets_its_own_key_and_settings() {
    let groq = FakeProvider::scripted([Response::error(
        401,
        "invalid_api_key",
        "bad: fake-groq-credential",
    )]);
    let anthropic = FakeProvider::scripted([Response::text("ok")]);
    let mut bed = using("anthropic", &anthropic);
    point_at(&mut bed, "groq", &groq);
    bed.set("GITHUB_ACTIONS", "true");
    let ran = say_hi(&bed);
    assert_replied(&ran, "ok");
    assert!(
        ran.stderr.contains(r#""event":"llm_fallback","level":"error""#)
            && ran.stderr.contains("::error::groq: HTTP 401")
    );
    assert!(!format!("{ran:?}").contains("credential"), "{ran:?}");

    let (first, second) = (&groq.requests()[0], &anthropic.requests()[0]);
    assert_eq!(first.headers["authorization"], "Bearer fake-groq-credential");
    assert_eq!(second.headers["x-api-key"], "fake-anthropic-credential");
    assert!(
        !first.headers.contains_key("x-api-key") && !second.headers.contains_key("authorization")
    );
    assert_eq!((&second.body["model"], second.output_cap()), (&json!("claude-sonnet-5-6"), 16000));
}

#[test]
fn a_local_provider_never_falls_back_to_a_hosted_one_unasked() {
    let (hosted, local) = (
        FakeProvider::scripted([Response::text("ok")]),
        FakeProvider::scripted([Response::error(404, "x", "no model")]),
    );
    let mut bed = using("groq", &hosted);
    point_at(&mut bed, "openai", &local);
    assert_failed(&say_hi(&bed), "no model");
    assert!(hosted.requests().is_empty());
    bed.set("AI_PROVIDER_FALLBACK", "groq");
    assert_replied(&say_hi(&bed), "ok");
}
