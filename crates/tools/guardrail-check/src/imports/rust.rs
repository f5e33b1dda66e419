//! Rust: crates from `Cargo.toml`, module files, and the first step of a `crate::` path.

use adl_ecosystems::manifests::{self, Ecosystem, Files};
use adl_syntax::ImportStyle;
use adl_text::paths::{child, folders_above, name_of};

use super::{Resolution, Resolver, Search, Site, is_listed, last_word};
use crate::words::words;

pub(super) const RESOLVER: Resolver = Resolver {
    is_standard,
    resolve,
    search: Search {
        extensions: &["rs"],
        pattern: "^[[:space:]]*(pub )?(use|extern crate) +[a-z_][a-z0-9_]*",
        module: last_word,
    },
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

fn resolve(site: &Site) -> Resolution {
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
    let manifests = site.manifests(Ecosystem::Cargo);
    let nearest = &manifests[..manifests.len().min(1)];
    // A library may be called other than its package: `md-5` is `md5`, `rust-ini` is `ini`.
    let provides = |package: &String| {
        is_named(package)
            || [
                &package.replace('-', ""),
                package.trim_start_matches("rust-"),
                package.trim_end_matches("-rs"),
            ]
            .contains(&first)
    };
    if first == "test"
        || nearest
            .iter()
            .any(|manifest| manifest.dependencies.iter().chain(&manifest.names).any(provides))
    {
        return Resolution::Found;
    }
    let is_sibling = |manifest: &manifests::Manifest| manifest.names.iter().any(is_named);
    let is_dependency = |manifest: &manifests::Manifest| {
        nearest.iter().any(|own| manifest.names.iter().any(|name| own.dependencies.contains(name)))
    };
    if site
        .snapshot
        .all_manifests(Ecosystem::Cargo)
        .iter()
        .any(|manifest| is_sibling(manifest) && is_dependency(manifest))
        || site.snapshot.imported(Ecosystem::Cargo).any(|known| first_of(known) == first)
    {
        return Resolution::Found;
    }
    let has_glob = others().any(|import| import.names.iter().any(|name| name == "*"));
    let text = site.snapshot.read(site.change.path).unwrap_or_default();
    if declares_module(&text, first)
        || has_glob
            && site.snapshot.paths().any(|path| path.split(['/', '.']).any(|part| part == first))
    {
        return Resolution::Unsure("a macro or a glob import may bring it into scope".into());
    }
    site.undeclared_by_name(Ecosystem::Cargo, nearest)
}

fn declares_module(source: &[u8], name: &str) -> bool {
    let source = String::from_utf8_lossy(source);
    words(&source)
        .zip(words(&source).skip(1))
        .any(|(keyword, declared)| matches!(keyword, "mod" | "as") && declared == name)
}

/// Whether a file is a crate's root, and so keeps its modules beside it, only Cargo knows: both places count.
fn module_file(site: &Site, name: &str) -> Resolution {
    let homes = [site.folder(), site.change.path.trim_end_matches(".rs")];
    let candidates: Vec<String> = homes
        .iter()
        .flat_map(|home| {
            [child(home, &format!("{name}.rs")), child(home, &format!("{name}/mod.rs"))]
        })
        .collect();
    if candidates.iter().any(|path| site.snapshot.exists(path)) {
        Resolution::Found
    } else {
        site.missing_file(&candidates)
    }
}

/// `crate::a::…` needs an `a` in the crate's root file.
fn in_this_crate(site: &Site) -> Resolution {
    let Some(name) = site.module().split("::").nth(1).map(|name| name.trim_start_matches("r#"))
    else {
        return Resolution::Found;
    };
    let Some(src) = folders_above(site.change.path).find(|folder| name_of(folder) == "src") else {
        return Resolution::Found;
    };
    let is_module = |folder: &str| {
        site.snapshot.exists(&child(folder, &format!("{name}.rs")))
            || site.snapshot.is_folder(&child(folder, name))
    };
    let folders: Vec<&str> =
        folders_above(site.change.path).filter(|folder| folder.len() >= src.len()).collect();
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
        .filter(|root| site.snapshot.exists(root));
    let texts: Vec<Vec<u8>> = roots.filter_map(|root| site.snapshot.read(&root)).collect();
    let own_use = format!("crate::{name}");
    let mentions = |text: &Vec<u8>| {
        words(&String::from_utf8_lossy(text).replace(&own_use, "")).any(|word| word == name)
    };
    if texts.iter().any(mentions) {
        Resolution::Found
    } else if texts.is_empty()
        || site.change.path.contains("/bin/")
        || site.snapshot.paths().any(|path| path.split(['/', '.']).any(|part| part == name))
    {
        Resolution::Unsure("the crate's root does not name it, but may import it by a glob".into())
    } else {
        Resolution::Missing(format!("needs a module `{name}`, which this crate does not have"))
    }
}
