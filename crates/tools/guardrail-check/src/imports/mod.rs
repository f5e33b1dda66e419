//! Whether an import leads anywhere: one file for each ecosystem.

mod csharp;
mod go;
mod java;
mod node;
mod python;
mod rust;
mod tsconfig;

use std::sync::Arc;

use adl_ecosystems::manifests::{Ecosystem, Manifest};
use adl_syntax::{Import, ImportStyle, Outline};
use adl_text::paths::folder_of;

use crate::change::Change;
use crate::snapshot::Snapshot;

pub(crate) enum Resolution {
    Found,
    Unsure(String),
    /// Worded to follow the import's name.
    Missing(String),
}

/// One import, in the file and repository that it stands in.
pub(crate) struct Site<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub change: &'a Change<'a>,
    pub outline: &'a Outline,
    pub import: &'a Import,
}

/// How to find an ecosystem's imports in files that are not parsed.
pub(crate) struct Search {
    pub extensions: &'static [&'static str],
    /// For `git grep -E -o`.
    pub pattern: &'static str,
    /// The module in what the pattern matched.
    pub module: fn(&str) -> &str,
}

struct Resolver {
    is_standard: fn(&str) -> bool,
    resolve: fn(&Site) -> Resolution,
    search: Search,
}

fn resolver(ecosystem: Ecosystem) -> &'static Resolver {
    match ecosystem {
        Ecosystem::Npm => &node::RESOLVER,
        Ecosystem::Python => &python::RESOLVER,
        Ecosystem::Cargo => &rust::RESOLVER,
        Ecosystem::Go => &go::RESOLVER,
        Ecosystem::Jvm => &java::RESOLVER,
        Ecosystem::DotNet => &csharp::RESOLVER,
    }
}

pub(crate) fn is_standard(ecosystem: Ecosystem, module: &str) -> bool {
    (resolver(ecosystem).is_standard)(module)
}

pub(crate) fn search(ecosystem: Ecosystem) -> &'static Search {
    &resolver(ecosystem).search
}

pub(crate) fn resolve(ecosystem: Ecosystem, site: &Site) -> Resolution {
    match (resolver(ecosystem).resolve)(site) {
        Resolution::Missing(_) if let Some(why) = site.snapshot.doubt() => Resolution::Unsure(why),
        resolution => resolution,
    }
}

/// Two imports with the same identity resolve alike. Only `from . import a` depends on its names.
pub(crate) fn identity(import: &Import) -> (&str, bool, &[String]) {
    let names =
        if import.module.bytes().all(|byte| byte == b'.') { &import.names[..] } else { &[] };
    (&import.module, import.style == ImportStyle::ModuleFile, names)
}

impl Site<'_> {
    fn module(&self) -> &str {
        &self.import.module
    }

    fn folder(&self) -> &str {
        folder_of(self.change.path)
    }

    fn manifests(&self, ecosystem: Ecosystem) -> Vec<Arc<Manifest>> {
        self.snapshot.manifests_above(ecosystem, self.change.path)
    }

    /// The verdict on an import of a file that is not there. A build may write one that git ignores.
    fn missing_file(&self, candidates: &[String]) -> Resolution {
        if self.snapshot.is_any_hidden(candidates) {
            Resolution::Unsure(
                "git does not track that path, so a build or a submodule may provide it".into(),
            )
        } else {
            Resolution::Missing("names no file in the repository".into())
        }
    }

    /// The verdict on a package that none of `manifests` declares.
    fn undeclared(&self, manifests: &[Arc<Manifest>]) -> Resolution {
        let nearest = manifests.first().and_then(|manifest| manifest.paths.first());
        match (nearest, manifests.iter().find(|manifest| manifest.incomplete)) {
            (None, _) => Resolution::Unsure("no manifest lies above this file".into()),
            (_, Some(broken)) => {
                Resolution::Unsure(format!("{} could not be read", broken.paths.join(" or ")))
            }
            (Some(path), None) => Resolution::Missing(format!(
                "is not in the standard library, in this repository or declared in {path}"
            )),
        }
    }

    /// As [`Self::undeclared`], where a package's name need not be the one that it is imported by.
    fn undeclared_by_name(&self, ecosystem: Ecosystem, manifests: &[Arc<Manifest>]) -> Resolution {
        if self.snapshot.adds_dependency(ecosystem) {
            return Resolution::Unsure(
                "it may come from a dependency that this change declares under another name".into(),
            );
        }
        self.undeclared(manifests)
    }
}

/// `relative` as a path from the root; `None` when it leaves the repository.
fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether `name` is `prefix`, or lies under it.
fn is_within(name: &str, prefix: &str, separator: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == name)
}

fn last_word(text: &str) -> &str {
    text.split_whitespace().last().unwrap_or_default()
}
