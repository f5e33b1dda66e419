//! Java. A dependency's coordinates only hint at its packages, so any likeness between them is enough.

use adl_ecosystems::known::jvm::JVM;
use bstr::ByteSlice;

use crate::imports::{
    ImportSite, Resolution, Resolver, dependencies, is_listed, is_within, last_word,
};

pub(super) static RESOLVER: Resolver = Resolver {
    ecosystem: &JVM,
    is_standard,
    resolve,
    pattern: "^import +(static +)?[A-Za-z0-9_.]+",
    module_in: last_word,
    also_searched: &["kt", "groovy", "scala"],
};

const STANDARD: &str =
    "java javax jdk sun com.sun org.w3c.dom org.xml.sax org.ietf.jgss android dalvik";
/// Parts of names that unrelated libraries share.
const COMMON_PARTS: &str = "com org net io dev github gitlab google apache eclipse commons core api java common util utils test \
    tests lib client annotations annotation plugin parent bom all impl internal";

/// Libraries that test frameworks, loggers and Guava bring along.
const TRANSITIVE: &str = "org.slf4j org.hamcrest org.opentest4j org.jspecify org.checkerframework \
    org.jetbrains.annotations com.google.errorprone";
/// Those that Spring Boot's starters do.
const IN_STARTERS: &str =
    "org.junit org.mockito org.assertj com.fasterxml org.hibernate io.micrometer reactor jakarta";

fn is_standard(module: &str) -> bool {
    STANDARD.split(' ').any(|prefix| is_within(module, prefix, "."))
}

/// The package of an import, and the outermost class that it names.
fn split(module: &str) -> (&str, Option<&str>) {
    match module
        .match_indices('.')
        .find(|&(dot, _)| module[dot + 1..].starts_with(char::is_uppercase))
    {
        Some((dot, _)) => (&module[..dot], module[dot + 1..].split('.').next()),
        None => (module.trim_end_matches('.'), None),
    }
}

fn resolve(site: &ImportSite) -> Resolution {
    let (package, class) = split(site.module());
    let package_path = package.replace('.', "/");
    let is_package = |folder: &&str| {
        folder
            .strip_suffix(&package_path)
            .is_some_and(|root| root.is_empty() || root.ends_with('/'))
    };
    let files: Vec<String> = site
        .project
        .folders()
        .filter(is_package)
        .flat_map(|folder| site.project.names_in(folder))
        .collect();
    if files.iter().any(|name| class.is_none_or(|class| name.split('.').next() == Some(class))) {
        return Resolution::Found;
    }
    let Some(class) = class.filter(|_| files.iter().any(|name| name.ends_with(".java"))) else {
        return in_a_dependency(site, package);
    };
    let builds_on =
        |name: &String| name.strip_suffix(".java").is_some_and(|source| class.contains(source));
    if site.is_imported(|known| split(known) == (package, Some(class))) {
        Resolution::Found
    } else if matches!(class, "R" | "BuildConfig")
        || files.iter().any(|name| builds_on(name) || name.ends_with(".kt"))
        || has_schema_for(site, package, class)
    {
        Resolution::Unsure("a code generator or another language may provide it".into())
    } else {
        Resolution::Missing(format!("names no class in this repository's package `{package}`"))
    }
}

fn in_a_dependency(site: &ImportSite, package: &str) -> Resolution {
    let own_package = site.outline.namespaces.first().map_or("", String::as_str);
    let is_common = |part: &str| is_listed(COMMON_PARTS, part);
    let is_telling =
        |part: &&str| !is_common(part) && own_package.split('.').all(|own| own != *part);
    let parts: Vec<&str> = package.split('.').take(4).filter(is_telling).take(2).collect();
    let resembles = |coordinates: &String| {
        let (group, artifact) = coordinates.split_once(':').unwrap_or_default();
        let is_in_group = is_within(package, group, ".")
            && !is_within(own_package, group, ".")
            && !group.split('.').all(is_common);
        let shares_a_part = coordinates.split([':', '.', '-']).any(|it| parts.first() == Some(&it));
        let is_guava = package.starts_with("com.google.common") && coordinates.contains("guava");
        let spells_artifact = parts.contains(&&*artifact.replace('-', ""))
            || (artifact.contains('-') && package.contains(&artifact.replace('-', ".")));
        is_in_group || shares_a_part || is_guava || spells_artifact
    };
    // A library is known by its first parts: `org.junit` of `org.junit.rules`, `com.google.common` of its packages.
    let library_end = parts.first().and_then(|first| Some(package.find(first)? + first.len()));
    let library = &package[..library_end.unwrap_or(package.len())];
    let manifests = site.manifests();
    if dependencies(&manifests).any(resembles)
        || dependencies(site.all_manifests()).any(resembles)
        || site.is_imported(|known| is_within(known, library, "."))
    {
        return Resolution::Found;
    }
    let comes_along = TRANSITIVE.split_whitespace().any(|prefix| is_within(package, prefix, "."));
    let has_starter = dependencies(&manifests).any(|name| name.contains("-starter"));
    if comes_along || (has_starter && is_listed(IN_STARTERS, library)) {
        return Resolution::Unsure("it often comes with another dependency".into());
    }
    if has_schema_for(site, package, "") {
        return Resolution::Unsure("a code generator may provide it".into());
    }
    site.undeclared_by_name(&manifests)
}

/// Whether a Protocol Buffers, Avro, Thrift or ANTLR file names the package, and the class if one is given.
fn has_schema_for(site: &ImportSite, package: &str, class: &str) -> bool {
    let is_schema = |path: &&str| {
        [".proto", ".avsc", ".thrift", ".g4"].iter().any(|ending| path.ends_with(ending))
    };
    let names_both = |path: &str| {
        let (text, stem) = (
            site.project.read(path).unwrap_or_default(),
            path.rsplit(['/', '.']).nth(1).unwrap_or_default(),
        );
        let is_named_after =
            class.to_lowercase().starts_with(&stem.replace('_', "").to_lowercase());
        (text.contains_str(package) || path.contains(&package.replace('.', "/")))
            && (is_named_after
                || text.contains_str(class.trim_end_matches("OrBuilder").trim_end_matches("Grpc")))
    };
    site.project.paths().filter(is_schema).any(names_both)
}
