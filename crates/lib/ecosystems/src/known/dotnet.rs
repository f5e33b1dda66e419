//! .NET: MSBuild projects, the files that they inherit, and NuGet.

use crate::commands::Commands;
use crate::ecosystem::Ecosystem;
use crate::manifest::{Manifest, Read, parse_xml};

#[rustfmt::skip]
pub static DOTNET: Ecosystem = Ecosystem {
    extensions: &["cs"],
    manifests: &[
        "*.csproj", "*.fsproj", "*.vbproj", "directory.packages.props", "directory.build.props",
        "directory.build.targets", "packages.config",
    ],
    lock_files: &["packages.lock.json", "paket.lock"],
    settings: &["nuget.config", "global.json"],
    reader,
    check_config: &["xunit.runner.json", "stylecop.json", ".globalconfig", "*.runsettings", "*.ruleset"],
    generated_files: &["*.designer.cs", "*.g.cs", "*.g.i.cs"],
    is_test,
    home_caches: &[".nuget/packages"],
    detect: |top| top.has_ending(&["sln", "slnx", "csproj"]).then(|| Commands::of(None, "dotnet test")),
    ..Ecosystem::named("dotnet")
};

fn reader(name: &str) -> Option<Read> {
    let is_msbuild = [".csproj", ".props", ".targets"].iter().any(|ending| name.ends_with(ending));
    (is_msbuild || name == "packages.config").then_some(read)
}

fn is_test(folder: &str, name: &str) -> bool {
    let is_test_project =
        |part: &str| ["Tests", ".Test", ".Specs"].iter().any(|ending| part.ends_with(ending));
    folder.split('/').any(is_test_project)
        || name.ends_with("Test.cs")
        || name.ends_with("Tests.cs")
}

fn read(text: &str, manifest: &mut Manifest) -> Option<()> {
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
