//! Rust. What a workspace offers its members is not a dependency until a member takes it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::commands::Commands;
use crate::ecosystem::{Ecosystem, Variables};
use crate::manifest::Manifest;

#[rustfmt::skip]
pub static CARGO: Ecosystem = Ecosystem {
    extensions: &["rs"],
    manifests: &["cargo.toml"],
    lock_files: &["cargo.lock"],
    settings: &[".cargo/"],
    reader: |name| (name == "cargo.toml").then_some(read),
    check_config: &[
        "clippy.toml", ".clippy.toml", "rustfmt.toml", ".rustfmt.toml", "nextest.toml", "deny.toml",
        "rust-toolchain*",
    ],
    test_files: &["tests.rs", "test.rs", "*_test.rs", "*_tests.rs"],
    entry_files: &["mod.rs", "lib.rs"],
    home_caches: &[".cargo/git", ".cargo/registry"],
    point_at_clone,
    detect: |top| {
        top.has("Cargo.toml").then(|| Commands::of(Some("cargo fmt --all"), "cargo test --workspace"))
    },
    ..Ecosystem::named("rust")
};

type Names = BTreeMap<String, IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Section {
    package: Named,
    lib: Named,
    dependencies: Names,
    #[serde(alias = "dev_dependencies")]
    dev_dependencies: Names,
    #[serde(alias = "build_dependencies")]
    build_dependencies: Names,
    target: BTreeMap<String, Section>,
}

#[derive(Default, Deserialize)]
struct Named {
    name: Option<String>,
}

fn read(text: &str, manifest: &mut Manifest) -> Option<()> {
    let root: Section = toml::from_str(text).ok()?;
    for section in root.target.values().chain([&root]) {
        let kinds = [&section.dependencies, &section.dev_dependencies, &section.build_dependencies];
        manifest.dependencies.extend(kinds.into_iter().flat_map(Names::keys).cloned());
    }
    manifest.names.extend(root.package.name.into_iter().chain(root.lib.name));
    Some(())
}

/// Cargo's own config can name a shared folder, where the user's build would look fresh.
fn point_at_clone(variables: &mut Variables, clone: &Path, sources: &[String]) {
    if sources.iter().any(|path| path == "Cargo.toml") {
        variables.insert("CARGO_TARGET_DIR".into(), clone.join("target").into());
    }
}
