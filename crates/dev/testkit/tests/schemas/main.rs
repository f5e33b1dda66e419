//! Holds every request that `forge-call` sent in a test run, and every reply that the fake gave,
//! against GitHub's published schemas. `.ci/github-schemas` fetches them and runs this.

mod graphql;
mod openapi;

use std::collections::BTreeSet;

use serde_json::{Value, json};

/// `Err` says where a value departs from its schema.
type Checked = Result<(), String>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(complaint()) }
}

fn members(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn published(file: &str) -> Value {
    let folder = std::env::var("GITHUB_SCHEMAS").expect("GITHUB_SCHEMAS is set");
    let bytes = std::fs::read(format!("{folder}/node_modules/@octokit/{file}")).expect("a schema");
    serde_json::from_slice(&bytes).expect("JSON")
}

fn exchanges(graphql: bool) -> Vec<Value> {
    let file = std::env::var("FAKE_GITHUB_LOG").expect("FAKE_GITHUB_LOG is set");
    let log = std::fs::read_to_string(file).expect("the log of a test run");
    let all = log.lines().map(|line| serde_json::from_str::<Value>(line).expect("JSON"));
    all.filter(|exchange| (exchange["path"] == "/graphql") == graphql).collect()
}

#[test]
#[ignore = "run by .ci/github-schemas"]
fn rest_calls_fit_the_openapi_description_of_github_and_of_enterprise_server() {
    let exchanges = exchanges(false);
    for product in ["api.github.com", "ghes-3.17"] {
        let api = openapi::Api(published(&format!("openapi/generated/{product}.json")));
        let faults: BTreeSet<_> = exchanges.iter().filter_map(|it| api.check(it).err()).collect();
        assert!(faults.is_empty(), "{product}: {faults:#?}");

        let review = exchanges.iter().find(|it| it["request"]["event"].is_string()).unwrap();
        for (key, wrong) in [("event", json!("APPROVED")), ("body", json!(1)), ("sha", json!(""))] {
            let mut broken = review.clone();
            broken["request"][key] = wrong;
            assert!(api.check(&broken).is_err(), "a wrong `{key}` goes unnoticed");
        }
    }
    println!("{} REST exchanges", exchanges.len());
}

#[test]
#[ignore = "run by .ci/github-schemas"]
fn graphql_calls_fit_the_schema() {
    let (schema, exchanges) =
        (graphql::Schema::of(published("graphql-schema/schema.json")), exchanges(true));
    let faults: BTreeSet<_> = exchanges.iter().filter_map(|it| schema.check(it).err()).collect();
    assert!(faults.is_empty(), "{faults:#?}");

    let item =
        exchanges.iter().find(|it| it["reply"]["data"]["repository"]["item"].is_object()).unwrap();
    let query = item["request"]["query"].as_str().unwrap();
    for (right, wrong) in [
        ("isDraft", "draft"),
        ("states: OPEN", "states: LIVE"),
        ("$number: Int!", "$number: ID!"),
        (", first: 100", ""),
    ] {
        let mut broken = item.clone();
        broken["request"]["query"] = json!(query.replace(right, wrong));
        assert!(schema.check(&broken).is_err(), "`{wrong}` for `{right}` goes unnoticed");
    }
    for (key, wrong) in [("title", Value::Null), ("closed", json!("no")), ("extra", json!(1))] {
        let mut broken = item.clone();
        broken["reply"]["data"]["repository"]["item"][key] = wrong;
        assert!(schema.check(&broken).is_err(), "a wrong `{key}` goes unnoticed");
    }
    println!("{} GraphQL exchanges", exchanges.len());
}
