//! Holds the workspace to the picture in `crates/README.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde::Deserialize;

const MAP: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/crates/README.md"));
const MOST_CRATES: usize = 38;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    /// `dev` or `build`, unless it is an ordinary one.
    kind: Option<String>,
}

impl Package {
    fn uses(&self) -> impl Iterator<Item = &str> {
        let linked = self.dependencies.iter().filter(|used| used.kind.as_deref() != Some("dev"));
        linked.map(|used| used.name.strip_prefix("adl-").unwrap_or(&used.name))
    }
}

/// By name, without the root package, which only holds the programs and these tests.
fn crates() -> BTreeMap<String, Package> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().expect("cargo");
    let Metadata { packages } = serde_json::from_slice(&output.stdout).expect("metadata");
    let named = |package: Package| Some((package.name.strip_prefix("adl-")?.to_owned(), package));
    packages.into_iter().filter_map(named).collect()
}

/// Each crate's level in the picture, and the folder that goes with it.
fn picture() -> BTreeMap<&'static str, (u32, &'static str)> {
    let drawing = MAP.split("```").nth(1).expect("a picture");
    let (mut found, mut place) = (BTreeMap::new(), (0, ""));
    for (label, names) in drawing.lines().skip(1).map(|line| line.split_at("development ".len())) {
        place = match label.trim() {
            "" => place,
            "development" => (100, "dev/"),
            "front door" => (50, ""),
            "tools" => (50, "tools/"),
            layer => (layer.trim_start_matches("layer ").parse().expect("a layer"), "lib/"),
        };
        found.extend(names.split_whitespace().map(|name| (name, place)));
    }
    found
}

#[test]
fn every_crate_is_in_the_picture_in_its_folder_and_has_a_line() {
    let (crates, picture) = (crates(), picture());
    assert!(crates.keys().eq(picture.keys()), "{:?}", crates.keys());
    assert!(crates.len() <= MOST_CRATES);
    for (name, (_, folder)) in picture {
        assert!(crates[name].manifest_path.ends_with(&format!("crates/{folder}{name}/Cargo.toml")));
        assert!(MAP.contains(&format!("\n| `{name}` | ")) || name == "cli", "{name}");
    }
}

#[test]
fn a_crate_uses_only_lower_layers() {
    let picture = picture();
    for (name, package) in crates().iter().filter(|(name, _)| *name != "bench") {
        for used in package.uses().filter(|used| picture.contains_key(used)) {
            assert!(picture[used].0 < picture[name.as_str()].0, "{name} uses {used}");
        }
    }
}

#[test]
fn only_two_tools_link_an_http_client() {
    let crates = crates();
    let users = |wanted: &str| -> BTreeSet<&str> {
        let using = crates.iter().filter(|(_, package)| package.uses().any(|used| used == wanted));
        using.map(|(name, _)| name.as_str()).collect()
    };
    assert_eq!(users("reqwest"), ["http"].into());
    assert_eq!(users("http"), ["forge-call", "llm-call"].into());
}

#[test]
fn only_host_and_the_github_forge_know_githubs_variables() {
    let mut grep = Command::new("grep");
    grep.args(["-rlE", "--include=*.rs", "\"(GITHUB|GH|ACTIONS|RUNNER)_", "cli", "tools", "lib"]);
    let found =
        grep.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/crates")).output().expect("grep");
    let found = String::from_utf8(found.stdout).expect("paths");
    let allowed = ["lib/host/", "tools/forge-call/src/github/"];
    let (known, strays): (Vec<_>, Vec<_>) =
        found.lines().partition(|file| allowed.iter().any(|folder| file.starts_with(folder)));
    assert!(!known.is_empty() && strays.is_empty(), "{strays:?}");
}
