//! What goes over the wire, and what is recorded of the answer.

use adl_testkit::fake_provider::Request;

use super::*;

fn sent(provider: &str, models_yaml: &str) -> Request {
    let server = FakeProvider::scripted([Response::text("two words")]);
    let mut bed = using(provider, &server);
    configure(&mut bed, models_yaml);
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer", "minimum": 0}}});
    let dossier = json!({"prompts": [{"stage": "validation", "system": "rules", "user": "hi", "schema": schema}]});
    assert_replied(&bed.pipe("llm-call", dossier.to_string()), "two words");
    server.requests().remove(0)
}

fn strict_schema() -> Value {
    json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": false})
}

#[test]
fn groq_gets_its_stage_settings_and_a_strict_schema() {
    let expected = json!({
        "model": "openai/gpt-oss-120b",
        "messages": [{"role": "system", "content": "rules"}, {"role": "user", "content": "hi"}],
        "max_completion_tokens": 1024,
        "temperature": 0.0,
        "reasoning_effort": "low",
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "strict": true, "schema": strict_schema()}},
    });
    assert_eq!(sent("groq", "").body, expected);
}

#[test]
fn anthropic_gets_a_cached_system_prompt_an_effort_and_no_temperature() {
    let expected = json!({
        "model": "claude-haiku-5-5",
        "max_tokens": 16000,
        "system": [{"type": "text", "text": "rules", "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": "hi"}],
        "output_config": {"effort": "low", "format": {"type": "json_schema", "schema": strict_schema()}},
    });
    let request = sent("anthropic", "");
    assert_eq!(
        (request.body, request.headers["anthropic-version"].as_str()),
        (expected, "2026-10-21")
    );
    assert_eq!(sent("anthropic", "anthropic_max_tokens: 64000").body["stream"], true);
}

#[test]
fn optional_fields_are_sent_only_when_configured_and_a_rejection_is_shown() {
    let server = FakeProvider::start(|request| {
        match ["max_tokens", "temperature"].iter().find(|f| request.body.get(f).is_some()) {
            Some(field) => {
                Response::error(400, "unsupported_parameter", &format!("{field} is not supported"))
            }
            None => Response::text("ok"),
        }
    });
    let mut bed = using("openai", &server);
    assert_failed(&say_hi(&bed), "max_tokens is not supported");
    configure(&mut bed, "openai_max_tokens_field: max_completion_tokens");
    assert_replied(&say_hi(&bed), "ok");
    assert_eq!(server.statuses(), [400, 200]);
    assert_eq!(sent("openai", "openai_json_schema: false").body.get("response_format"), None);
}

#[test]
fn a_stream_that_another_model_finishes_is_whole_and_priced_with_its_cached_tokens() {
    let usage = json!({"input_tokens": 1000, "cache_read_input_tokens": 5000, "cache_creation_input_tokens": 2000});
    let stream = Response::events([
        json!({"type": "message_start", "message": {"model": "claude-sonnet-5-6", "usage": usage}}),
        json!({"type": "content_block_start", "content_block": {"type": "text", "text": "It is "}}),
        json!({"type": "content_block_start", "content_block": {"type": "fallback", "to": {"model": "claude-opus-5-6"}}}),
        json!({"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "hm"}}),
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": "ok"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 100}}),
        json!({"type": "message_stop"}),
    ]);
    let usage = json!({"input_tokens": 8000, "output_tokens": 100, "cached_tokens": 5000, "cost_usd": 0.017});
    let expected = json!([{"text": "It is ok", "provider": "anthropic", "model": "claude-opus-5-6", "usage": usage}]);
    assert_eq!(ask("anthropic", [stream]).0.json()["replies"], expected);
}

#[test]
fn secrets_reach_neither_the_model_nor_the_output() {
    let server = FakeProvider::start(|request| Response::text(&request.headers["authorization"]));
    let mut bed = using("groq", &server);
    bed.set("DEPLOY_TOKEN", "a-long-private-value");
    let ran =
        bed.pipe("llm-call --prompt -", format!("a-long-private-value ghp_{}", "a1".repeat(18)));
    assert_replied(&ran, "Bearer [redacted]");
    assert_eq!(server.requests()[0].user(), "[redacted] [redacted]");
}

#[test]
fn an_attempt_that_anthropic_declined_is_counted_too() {
    let attempts =
        [(500, 40), (400, 200)].map(|(i, o)| json!({"input_tokens": i, "output_tokens": o}));
    let message = json!({
        "model": "claude-opus-5", "content": [{"type": "text", "text": "ok"}], "stop_reason": "end_turn",
        "usage": {"input_tokens": 400, "output_tokens": 200, "iterations": attempts},
    });
    assert_eq!(
        ask("anthropic", [Response::json(200, message)]).0.json()["replies"][0]["usage"],
        json!({"input_tokens": 900, "output_tokens": 240, "cost_usd": 0.0105})
    );
}

#[test]
fn a_word_that_stands_in_for_a_key_stays_in_the_reply() {
    let server = FakeProvider::scripted([Response::text("let anything = 1;")]);
    let mut bed = using("openai", &server);
    bed.set("OPENAI_API_KEY", "anything");
    assert_replied(&say_hi(&bed), "let anything = 1;");
}

#[test]
fn a_command_gets_no_token_of_github_or_of_an_enterprise_server() {
    let ran = adl_testkit::testbed!().pipe(
        "GH_TOKEN=a GH_ENTERPRISE_TOKEN=b ADL_LLM_COMMAND='printf \"[$GH_TOKEN$GH_ENTERPRISE_TOKEN]\"' llm-call --prompt -",
        "hi",
    );
    assert_replied(&ran, "[]");
}

#[test]
fn a_dossier_that_adl_prints_holds_no_key_however_json_escapes_it() {
    let server = FakeProvider::scripted([Response::text("Verdict: APPROVED")]);
    let mut bed = using("groq", &server);
    bed.set("DB_PASSWORD", r#"quoted"and\long"#);
    bed.write("notes.txt", format!("id:\tAKIA{}\nquoted\"and\\long\n", "Q".repeat(16)));
    bed.commit();
    let dossier = bed.run("echo more >> notes.txt; adl review --json").json();
    let diff = dossier["diff"].as_str().unwrap();
    assert!(diff.ends_with(" id:\t[redacted]\n [redacted]\n+more\n"), "{diff}");
}
