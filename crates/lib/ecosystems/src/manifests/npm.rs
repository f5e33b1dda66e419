//! `package.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::manifests::Manifest;

type Names = BTreeMap<String, IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    name: Option<String>,
    r#type: Option<String>,
    dependencies: Names,
    dev_dependencies: Names,
    peer_dependencies: Names,
    optional_dependencies: Names,
}

pub(crate) fn read(text: &str, manifest: &mut Manifest) -> Option<()> {
    let package: Package = serde_json::from_str(text).ok()?;
    let kinds = [
        package.dependencies,
        package.dev_dependencies,
        package.peer_dependencies,
        package.optional_dependencies,
    ];
    manifest.dependencies.extend(kinds.into_iter().flat_map(Names::into_keys));
    manifest.names.extend(package.name);
    manifest.module_type = package.r#type;
    Some(())
}
