//! C#: namespaces that the repository declares, the framework's, and those named like a referenced package.

use adl_ecosystems::known::dotnet::DOTNET;
use adl_text::paths::name_of;

use crate::imports::{ImportSite, Resolution, Resolver, dependencies, is_within, last_word};

pub(super) static RESOLVER: Resolver = Resolver {
    ecosystem: &DOTNET,
    is_standard,
    resolve,
    // A declared namespace makes a `using` of it right, so both are collected.
    pattern: "(namespace|using|using static) +[A-Z][A-Za-z0-9_.]*",
    module_in: last_word,
    also_searched: &["cshtml", "razor", "fs"],
};

/// The shared frameworks hold much of `Microsoft.*`, and which parts depends on the SDK.
fn is_standard(module: &str) -> bool {
    ["System", "Microsoft", "Windows", "UnityEngine", "UnityEditor"]
        .iter()
        .any(|prefix| is_within(module, prefix, "."))
}

fn resolve(site: &ImportSite) -> Resolution {
    let module = site.module();
    // `using static A.B` and `using C = A.B` name a type, perhaps a nested one, in the namespace before it.
    let outer = module
        .rmatch_indices('.')
        .map(|(dot, _)| &module[..dot])
        .take(if site.import.names.is_empty() { 0 } else { 2 });
    let namespaces: Vec<&str> = std::iter::once(module).chain(outer).collect();
    // Inside `namespace A`, `using B;` may mean `A.B`.
    let matches = |known: &str| {
        namespaces.iter().any(|name| {
            is_within(known, name, ".")
                || known.strip_suffix(name).is_some_and(|rest| rest.ends_with('.'))
        })
    };
    let first_of = |name: &'_ str| name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_own = site.outline.namespaces.iter().any(|own| first_of(own) == first_of(module));
    let is_bare_type = !site.import.names.is_empty() && !module.contains('.');
    if is_bare_type
        || site.project.declared_namespaces().into_iter().any(matches)
        || site.is_imported(matches)
    {
        return Resolution::Found;
    }
    let lower = module.to_ascii_lowercase();
    let provides = |package: &String| {
        let package = package.to_ascii_lowercase();
        match is_own {
            true => {
                package.contains('.') && is_within(&lower, &package, ".")
                    || is_within(&package, &lower, ".")
            }
            false => {
                package.split('.').any(|part| part == first_of(module))
                    || package.starts_with("awssdk") && lower.starts_with("amazon")
            }
        }
    };
    // A project also gets the packages of the projects that it refers to.
    let everywhere = site.all_manifests();
    let is_project = |name: &String| {
        everywhere
            .iter()
            .flat_map(|manifest| &manifest.paths)
            .any(|path| name_of(path).strip_suffix(".csproj") == Some(name))
    };
    if dependencies(everywhere).any(|name| provides(name) && !is_project(name)) {
        return Resolution::Found;
    }
    site.undeclared_by_name(&site.manifests())
}
