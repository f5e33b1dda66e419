//! `llm-call`, and the tools around it, against loopback servers.

mod failures;
mod free_tier;
mod limits;
mod llama_cpp;
mod network;
mod replies;
mod requests;
mod turns;

use adl_testkit::fake_provider::{FakeProvider, Response};
use adl_testkit::{Ran, Testbed};
use serde_json::{Value, json};

/// A sandbox in which `server` is the chosen provider.
fn using(provider: &str, server: &FakeProvider) -> Testbed {
    let mut bed = adl_testkit::testbed!();
    point_at(&mut bed, provider, server);
    bed
}

fn point_at(bed: &mut Testbed, provider: &str, server: &FakeProvider) {
    for (name, value) in server.env(provider) {
        bed.set(&name, value);
    }
}

fn configure(bed: &mut Testbed, models_yaml: &str) {
    bed.write("../config/models.yaml", models_yaml);
    bed.set("ADL_CONFIG_DIR", bed.root().join("config").display());
}

fn say_hi(bed: &Testbed) -> Ran {
    bed.pipe("llm-call --prompt -", "hi")
}

/// Asks a provider that gives these responses in turn. Also returns the statuses that it sent.
fn ask(provider: &str, responses: impl Into<Vec<Response>>) -> (Ran, Vec<u16>) {
    let server = FakeProvider::scripted(responses);
    (say_hi(&using(provider, &server)), server.statuses())
}

/// A chat completion with this content, billed at 10 tokens in and 5 out.
fn chat(content: Value, finish_reason: &str) -> Response {
    let choice = json!({"message": {"content": content}, "finish_reason": finish_reason});
    Response::json(
        200,
        json!({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}),
    )
}

#[track_caller]
fn assert_replied(ran: &Ran, text: &str) {
    assert_eq!((ran.status, &ran.json()["replies"][0]["text"]), (0, &json!(text)), "{ran:#?}");
}

#[track_caller]
fn assert_failed(ran: &Ran, cause: &str) {
    let dossier = ran.json();
    assert_eq!(
        (ran.status, &dossier["stop"]["kind"], &dossier["replies"]),
        (2, &json!("error"), &Value::Null),
        "{ran:#?}"
    );
    assert!(
        ran.stderr.contains(cause) && dossier["stop"]["reason"].to_string().contains(cause),
        "{ran:#?}"
    );
}
