//! Whether an import leads anywhere: what each language's resolver is given, and what they share.

use std::collections::BTreeSet;
use std::sync::Arc;

use adl_ecosystems::{Ecosystem, Files, Manifest};
use adl_text::paths::{child, folder_of, folders_above};

use crate::outline::{Import, Outline};

pub enum Resolution {
    Found,
    Unsure(String),
    /// Worded to follow the import's name.
    Missing(String),
}

pub struct Resolver {
    /// Where its packages are declared.
    pub ecosystem: &'static Ecosystem,
    pub is_standard: fn(&str) -> bool,
    pub resolve: fn(&ImportSite) -> Resolution,
    /// Finds imports in files that are not parsed, with `git grep -E -o`.
    pub pattern: &'static str,
    /// The module in what the pattern matched.
    pub module_in: fn(&str) -> &str,
    /// The extensions of other languages' files that import the same packages.
    pub also_searched: &'static [&'static str],
}

/// A repository with a patch applied.
pub trait Project: Files {
    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_>;
    /// The folders that hold files directly.
    fn folders(&self) -> Box<dyn Iterator<Item = &str> + '_>;
    fn exists(&self, path: &str) -> bool;
    fn is_folder(&self, path: &str) -> bool;
    /// Whether one of the paths is ignored, or lies behind a link or in a submodule, where git cannot see it.
    fn is_any_hidden(&self, paths: &[String]) -> bool;
    /// The manifests in the folders above a file, nearest first.
    fn manifests_above(&self, ecosystem: &Ecosystem, path: &str) -> Vec<Arc<Manifest>>;
    fn all_manifests(&self, ecosystem: &Ecosystem) -> &[Arc<Manifest>];
    /// Whether the patch declares a dependency that was not there before.
    fn adds_dependency(&self, ecosystem: &Ecosystem) -> bool;
    /// The namespaces and packages that the patched files declare.
    fn declared_namespaces(&self) -> Vec<&str>;
    /// Every module that the repository imported before the patch.
    fn imported(&self, resolver: &Resolver) -> &BTreeSet<String>;
}

/// One import, in the file and repository that it stands in.
pub struct ImportSite<'a> {
    pub resolver: &'a Resolver,
    pub project: &'a dyn Project,
    pub path: &'a str,
    pub is_in_test: bool,
    pub outline: &'a Outline,
    pub import: &'a Import,
}

impl ImportSite<'_> {
    pub(crate) fn module(&self) -> &str {
        &self.import.module
    }

    pub(crate) fn folder(&self) -> &str {
        folder_of(self.path)
    }

    /// The file that the import stands in.
    pub(crate) fn text(&self) -> Vec<u8> {
        self.project.read(self.path).unwrap_or_default()
    }

    pub(crate) fn manifests(&self) -> Vec<Arc<Manifest>> {
        self.project.manifests_above(self.resolver.ecosystem, self.path)
    }

    pub(crate) fn all_manifests(&self) -> &[Arc<Manifest>] {
        self.project.all_manifests(self.resolver.ecosystem)
    }

    /// Whether the repository imported such a module before the patch.
    pub(crate) fn is_imported(&self, is_like: impl Fn(&str) -> bool) -> bool {
        self.project.imported(self.resolver).iter().any(|known| is_like(known))
    }

    /// The files with such a name in the folders above this one, nearest first.
    pub(crate) fn files_above(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let mut paths = Vec::new();
        for folder in folders_above(self.path) {
            let names = self.project.names_in(folder);
            paths.extend(
                names.iter().filter(|name| is_wanted(name)).map(|name| child(folder, name)),
            );
        }
        paths
    }

    /// The verdict on an import of a file that is not there. A build may write one that git ignores.
    pub(crate) fn missing_file(&self, candidates: &[String]) -> Resolution {
        if self.project.is_any_hidden(candidates) {
            Resolution::Unsure(
                "git does not track that path, so a build or a submodule may provide it".into(),
            )
        } else {
            Resolution::Missing("names no file in the repository".into())
        }
    }

    /// The verdict on a package that none of `manifests` declares.
    pub(crate) fn undeclared(&self, manifests: &[Arc<Manifest>]) -> Resolution {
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
    pub(crate) fn undeclared_by_name(&self, manifests: &[Arc<Manifest>]) -> Resolution {
        if self.project.adds_dependency(self.resolver.ecosystem) {
            return Resolution::Unsure(
                "it may come from a dependency that this change declares under another name".into(),
            );
        }
        self.undeclared(manifests)
    }
}

pub(crate) fn dependencies(manifests: &[Arc<Manifest>]) -> impl Iterator<Item = &String> {
    manifests.iter().flat_map(|manifest| &manifest.dependencies)
}

/// `relative` as a path from the root; `None` when it leaves the repository.
pub(crate) fn join(folder: &str, relative: &str) -> Option<String> {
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
pub(crate) fn is_within(name: &str, prefix: &str, separator: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}

pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == name)
}

pub(crate) fn last_word(text: &str) -> &str {
    text.split_whitespace().last().unwrap_or_default()
}
