//! The dossier's JSON Schema, from which `docs/dossier.schema.json` is generated.

use schemars::JsonSchema;

use crate::*;

/// One JSON object that flows down the pipe. Every key is optional, and others are passed on.
#[derive(JsonSchema)]
#[schemars(rename = "Dossier")]
#[expect(dead_code, reason = "only its shape is used")]
struct Keys {
    format: Option<u32>,
    item: Option<Item>,
    thread: Option<Thread>,
    range: Option<Range>,
    latest: Option<Latest>,
    diff: Option<Bytes>,
    markers: Option<Vec<Marker>>,
    state: Option<State>,
    growth: Option<Growth>,
    lessons: Option<Vec<Lesson>>,
    daily: Option<Daily>,
    plan: Option<Plan>,
    findings: Option<Vec<Finding>>,
    context: Option<Context>,
    lookups: Option<Lookups>,
    prompts: Option<Vec<Prompt>>,
    coverage: Option<Coverage>,
    replies: Option<Vec<Reply>>,
    tasks: Option<Exchanges>,
    verdict: Option<Verdict>,
    audit: Option<Audit>,
    proposal: Option<Proposal>,
    merge: Option<Merge>,
    patch: Option<Patch>,
    guardrails: Option<Guardrails>,
    refusal: Option<Refusal>,
    rulings: Option<Rulings>,
    kept: Option<Kept>,
    evidence: Option<Evidence>,
    ledger: Option<Vec<Entry>>,
    pace: Option<Allowances>,
    passes: Option<Vec<Keys>>,
    stop: Option<Stop>,
    again: Option<Again>,
    actions: Option<Vec<Action>>,
    next: Option<Next>,
}

pub fn schema() -> serde_json::Value {
    schemars::schema_for!(Keys).to_value()
}
