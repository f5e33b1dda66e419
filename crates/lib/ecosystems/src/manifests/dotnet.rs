//! MSBuild projects, the `.props` and `.targets` files that they inherit, and `packages.config`.

use crate::manifests::{Manifest, parse_xml};

pub(crate) fn is_manifest(name: &str) -> bool {
    [".csproj", ".props", ".targets"].iter().any(|ending| name.ends_with(ending))
        || name == "packages.config"
}

pub(crate) fn read(text: &str, manifest: &mut Manifest) -> Option<()> {
    for node in parse_xml(text)?.descendants() {
        let named = node.attribute("Include").or(node.attribute("Update")).or(node.attribute("id"));
        match node.tag_name().name() {
            "PackageReference"
            | "GlobalPackageReference"
            | "PackageVersion"
            | "FrameworkReference"
            | "Reference"
            | "package" => {
                // An assembly reference may go on with its version and key.
                manifest
                    .dependencies
                    .extend(named.and_then(|name| name.split(',').next()).map(str::to_owned));
            }
            "ProjectReference" => {
                let file = named.and_then(|path| path.rsplit(['/', '\\']).next()?.rsplit_once('.'));
                manifest.dependencies.extend(file.map(|(project, _)| project.to_owned()));
            }
            "RootNamespace" | "AssemblyName" => {
                manifest.names.extend(node.text().map(str::to_owned))
            }
            _ => {}
        }
    }
    Some(())
}
