//! Against a real server. Opt in with a running `llama-server -c 4096 --api-key test`:
//! `LLAMA_SERVER_URL=http://127.0.0.1:8080 cargo test --test scenarios providers:: -- --ignored`

use super::*;

fn llama(provider: &str, models_yaml: &str) -> Testbed {
    let url = std::env::var("LLAMA_SERVER_URL").expect("LLAMA_SERVER_URL names the server");
    let mut bed = adl_testkit::testbed!();
    bed.set("AI_PROVIDER", provider);
    for (name, value) in [
        ("OPENAI_BASE_URL", url.as_str()),
        ("ANTHROPIC_API_URL", &url),
        ("OPENAI_MODEL", "local"),
        ("OPENAI_API_KEY", "test"),
        ("ANTHROPIC_API_KEY", "test"),
    ] {
        bed.set(name, value);
    }
    configure(&mut bed, models_yaml);
    bed
}

const QUESTION: &str = "What is the capital of France? Answer in one short sentence.";

#[test]
#[ignore = "needs a llama.cpp server"]
fn both_shapes_answer_streamed_and_not() {
    for provider in ["openai", "anthropic"] {
        for stream in [false, true] {
            let yaml = format!("{provider}_stream: {stream}\n{provider}_max_tokens: 400");
            let ran = llama(provider, &yaml).pipe("llm-call --prompt -", QUESTION);
            let reply = &ran.json()["replies"][0];
            assert!(reply["text"].to_string().contains("Paris"), "{yaml}: {ran:#?}");
            // More than the question alone, so the count is the server's and not an estimate.
            assert!(reply["usage"]["input_tokens"].as_u64() > Some(30), "{yaml}: {ran:#?}");
        }
    }
}

#[test]
#[ignore = "needs a llama.cpp server"]
fn a_schema_holds_the_model_to_its_shape() {
    let schema = json!({"type": "object", "properties": {"city": {"type": "string", "enum": ["Paris", "Rome"]}}});
    let dossier = json!({"prompts": [{"user": QUESTION, "schema": schema}]});
    let ran = llama("openai", "")
        .pipe("llm-call --jq '.replies[0].text | fromjson | keys[]'", dossier.to_string());
    assert_eq!(ran.stdout, "city\n", "{ran:#?}");
}

#[test]
#[ignore = "needs a llama.cpp server"]
fn a_cut_off_reply_and_an_overflow_are_named() {
    for provider in ["openai", "anthropic"] {
        let bed = llama(provider, &format!("{provider}_max_tokens: 1"));
        assert_failed(&bed.pipe("llm-call --prompt -", QUESTION), "truncated");
        let ran = bed.pipe("llm-call --prompt -", "word ".repeat(6000));
        assert_eq!(ran.json()["stop"]["code"], "prompt_too_large", "{ran:#?}");
    }
}
