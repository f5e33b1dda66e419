//! A conversation on the wire: real turns, a cache, and a rate limit that outlasts one process.

use std::time::Duration;

use adl_testkit::fake_provider::groq_free_tier;

use super::*;

const TURN: &str =
    "round-plan pass | repo-lookup | prompt-fit generation | llm-call | verdict-gate generation";
const ASKS: &str = r#"{"need_files": ["notes.txt"]}"#;

fn take_turns(bed: &Testbed, count: usize) -> Ran {
    bed.write("notes.txt", "a note\n");
    bed.commit();
    bed.pipe(&vec![TURN; count].join(" | "), r#"{"item": {"title": "Tidy up"}}"#)
}

#[test]
fn both_wire_shapes_get_real_turns_and_anthropic_caches_up_to_the_last() {
    for provider in ["anthropic", "groq"] {
        let server = FakeProvider::start(|_| Response::text(ASKS));
        take_turns(&using(provider, &server), 2);
        let body = &server.requests()[1].body;
        let messages = body["messages"].as_array().unwrap();
        let [first, reply, second] = messages.last_chunk().unwrap();
        assert_eq!([first, reply, second].map(|it| &it["role"]), ["user", "assistant", "user"]);
        assert!(reply["content"] == ASKS && second["content"].to_string().contains("1|a note"));
        assert!(server.requests()[1].user().starts_with(&server.requests()[0].user()));
        let is_cached = second["content"][0]["cache_control"]["type"] == "ephemeral";
        assert_eq!(is_cached, provider == "anthropic");
    }
}

#[test]
fn each_turn_waits_for_the_tokens_that_the_last_one_spent() {
    let server = FakeProvider::start(groq_free_tier(Duration::from_secs(5), |_| {
        Response::text(format!("{}{ASKS}", "Let me think. ".repeat(200)))
    }));
    take_turns(&using("groq", &server), 5);
    assert_eq!(server.statuses(), [200; 5]);
}

#[test]
fn the_turn_before_the_money_may_run_out_is_the_last() {
    let server = FakeProvider::start(|_| Response::text(ASKS));
    let mut bed = using("anthropic", &server);
    configure(&mut bed, "max_cost_usd: 0.3\n");
    let ran = take_turns(&bed, 3);
    assert_eq!((server.requests().len(), &ran.json()["stop"]["code"]), (2, &json!("more_files")));
    assert!(server.requests()[1].user().contains("This is the last turn"));
}
