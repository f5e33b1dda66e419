//! `Cargo.toml`. What a workspace offers its members is not a dependency until a member takes it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::manifests::Manifest;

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

pub(crate) fn read(text: &str, manifest: &mut Manifest) -> Option<()> {
    let root: Section = toml::from_str(text).ok()?;
    for section in root.target.values().chain([&root]) {
        let kinds = [&section.dependencies, &section.dev_dependencies, &section.build_dependencies];
        manifest.dependencies.extend(kinds.into_iter().flat_map(Names::keys).cloned());
    }
    manifest.names.extend(root.package.name.into_iter().chain(root.lib.name));
    Some(())
}
