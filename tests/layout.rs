//! The workspace's two rules, read from `cargo metadata`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

/// Each workspace package's normal dependencies, and the tools' package names.
fn workspace() -> (BTreeMap<String, Vec<String>>, BTreeSet<String>) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata: Value =
        serde_json::from_slice(&cargo.output().expect("cargo").stdout).expect("metadata");
    let list = |value: &Value| value.as_array().cloned().expect("a list");
    let name = |value: &Value| value["name"].as_str().expect("a name").to_owned();
    let (mut graph, mut tools) = (BTreeMap::new(), BTreeSet::new());
    for package in list(&metadata["packages"]) {
        let normal = list(&package["dependencies"])
            .into_iter()
            .filter(|dependency| dependency["kind"].is_null());
        graph.insert(name(&package), normal.map(|dependency| name(&dependency)).collect());
        if name(&package) == "adl" {
            let binaries =
                list(&package["targets"]).into_iter().filter(|target| target["kind"][0] == "bin");
            tools.extend(
                binaries
                    .map(|binary| format!("adl-{}", name(&binary)))
                    .filter(|tool| !tool.starts_with("adl-adl")),
            );
        }
    }
    (graph, tools)
}

fn reach(graph: &BTreeMap<String, Vec<String>>, package: &str) -> BTreeSet<String> {
    let direct = graph.get(package).into_iter().flatten();
    direct.flat_map(|name| reach(graph, name).into_iter().chain([name.clone()])).collect()
}

#[test]
fn no_tool_depends_on_another() {
    let (graph, tools) = workspace();
    assert_eq!(tools.len(), 16);
    for tool in &tools {
        assert!(graph.contains_key(tool), "{tool} has no crate");
        assert_eq!(reach(&graph, tool).intersection(&tools).next(), None, "{tool}");
    }
}

#[test]
fn only_two_tools_link_an_http_client() {
    let (graph, tools) = workspace();
    let online: Vec<_> =
        tools.iter().filter(|tool| reach(&graph, tool).contains("reqwest")).collect();
    assert_eq!(online, ["adl-forge-call", "adl-llm-call"]);
}
