//! Rust: crates from `Cargo.toml`, module files, and the first step of a `crate::` path.

use adl_ecosystems::Manifest;
use adl_ecosystems::known::cargo::CARGO;
use adl_text::paths::{child, folders_above, name_of};

use crate::imports::{ImportSite, Resolution, Resolver, is_listed, last_word};
use crate::outline::ImportStyle;
use crate::words::words;

pub(super) static RESOLVER: Resolver = Resolver {
    ecosystem: &CARGO,
    is_standard,
    resolve,
    pattern: "^[[:space:]]*(pub )?(use|extern crate) +[a-z_][a-z0-9_]*",
    module_in: last_word,
    also_searched: &[],
};

fn first_of(path: &str) -> &str {
    path.trim_start_matches("::").split("::").next().unwrap_or_default().trim_start_matches("r#")
}

/// `self` and `super` lead to names that only the compiler can list. A capital begins a type, never a crate.
fn is_standard(module: &str) -> bool {
    let first = first_of(module);
    module.contains("::") && is_listed("std core alloc proc_macro test", first)
        || is_listed("std core alloc proc_macro self super", first)
        || !first.starts_with(|c: char| c.is_lowercase() || c == '_')
}

fn resolve(site: &ImportSite) -> Resolution {
    let first = first_of(site.module());
    if site.import.style == ImportStyle::ModuleFile {
        return module_file(site, first);
    }
    if first == "crate" {
        return in_this_crate(site);
    }
    let is_named = |name: &String| name.replace('-', "_") == first;
    let others = || site.outline.imports.iter().filter(|import| import.lines != site.import.lines);
    if site.outline.definitions.iter().any(|definition| definition.name == first)
        || others().any(|import| import.names.iter().any(is_named) && import.module != first)
    {
        return Resolution::Found;
    }
    let manifests = site.manifests();
    let nearest = &manifests[..manifests.len().min(1)];
    // A library may be called other than its package: `md-5` is `md5`, `rust-ini` is `ini`.
    let provides = |package: &String| {
        let bare = [package.trim_start_matches("rust-"), package.trim_end_matches("-rs")];
        is_named(package) || package.replace('-', "") == first || bare.contains(&first)
    };
    if first == "test"
        || nearest
            .iter()
            .any(|manifest| manifest.dependencies.iter().chain(&manifest.names).any(provides))
    {
        return Resolution::Found;
    }
    let is_sibling = |manifest: &Manifest| manifest.names.iter().any(is_named);
    let is_dependency = |manifest: &Manifest| {
        nearest.iter().any(|own| manifest.names.iter().any(|name| own.dependencies.contains(name)))
    };
    if site.all_manifests().iter().any(|manifest| is_sibling(manifest) && is_dependency(manifest))
        || site.is_imported(|known| first_of(known) == first)
    {
        return Resolution::Found;
    }
    let has_glob = others().any(|import| import.names.iter().any(|name| name == "*"));
    if declares_module(&site.text(), first) || (has_glob && names_a_file(site, first)) {
        return Resolution::Unsure("a macro or a glob import may bring it into scope".into());
    }
    site.undeclared_by_name(nearest)
}

fn names_a_file(site: &ImportSite, name: &str) -> bool {
    site.project.paths().any(|path| path.split(['/', '.']).any(|part| part == name))
}

fn declares_module(source: &[u8], name: &str) -> bool {
    let source = String::from_utf8_lossy(source);
    words(&source)
        .zip(words(&source).skip(1))
        .any(|(keyword, declared)| matches!(keyword, "mod" | "as") && declared == name)
}

/// Whether a file is a crate's root, and so keeps its modules beside it, only Cargo knows: both places count.
fn module_file(site: &ImportSite, name: &str) -> Resolution {
    let homes = [site.folder(), site.path.trim_end_matches(".rs")];
    let candidates: Vec<String> = homes
        .iter()
        .flat_map(|home| {
            [child(home, &format!("{name}.rs")), child(home, &format!("{name}/mod.rs"))]
        })
        .collect();
    if candidates.iter().any(|path| site.project.exists(path)) {
        Resolution::Found
    } else {
        site.missing_file(&candidates)
    }
}

/// `crate::a::…` needs an `a` in the crate's root file.
fn in_this_crate(site: &ImportSite) -> Resolution {
    let Some(name) = site.module().split("::").nth(1).map(|name| name.trim_start_matches("r#"))
    else {
        return Resolution::Found;
    };
    let Some(src) = folders_above(site.path).find(|folder| name_of(folder) == "src") else {
        return Resolution::Found;
    };
    let is_module = |folder: &str| {
        site.project.exists(&child(folder, &format!("{name}.rs")))
            || site.project.is_folder(&child(folder, name))
    };
    let folders: Vec<&str> =
        folders_above(site.path).filter(|folder| folder.len() >= src.len()).collect();
    // Types and macros reach the root through globs and `#[macro_export]`, so only a path through a module is judged.
    let goes_on = site.module().split("::").count() > 2 || site.import.names != [name];
    if !goes_on
        || !name.starts_with(char::is_lowercase)
        || folders.iter().any(|folder| is_module(folder))
    {
        return Resolution::Found;
    }
    let roots = folders
        .iter()
        .flat_map(|folder| ["lib.rs", "main.rs"].map(|root| child(folder, root)))
        .filter(|root| site.project.exists(root));
    let texts: Vec<Vec<u8>> = roots.filter_map(|root| site.project.read(&root)).collect();
    let own_use = format!("crate::{name}");
    let mentions = |text: &Vec<u8>| {
        words(&String::from_utf8_lossy(text).replace(&own_use, "")).any(|word| word == name)
    };
    if texts.iter().any(mentions) {
        Resolution::Found
    } else if texts.is_empty() || site.path.contains("/bin/") || names_a_file(site, name) {
        Resolution::Unsure("the crate's root does not name it, but may import it by a glob".into())
    } else {
        Resolution::Missing(format!("needs a module `{name}`, which this crate does not have"))
    }
}
