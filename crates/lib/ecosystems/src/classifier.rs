//! Tells source, tests, docs and generated files apart by their path in the repository.
//!
//! Config globs come first, then `linguist-generated`, then each ecosystem's conventions.

use std::collections::{BTreeSet, HashMap, HashSet};

use adl_diff::FileDiff;
use adl_dossier::{Class, Growth};
use adl_git::Objects;
use anyhow::Result;
use globset::GlobSet;

use crate::attributes;
use crate::conventions::{self, by_convention, is_lock_file};
use crate::patterns::glob_set;

const NAME: &str = ".gitattributes";
/// Folders deeper than this are not searched.
const MAX_DEPTH: usize = 32;

/// By folder, the old blob of each attributes file that a diff changes.
pub type OldAttributes = HashMap<String, Option<String>>;

/// This file's entry in [`OldAttributes`], if it has one.
pub fn old_attributes(file: &FileDiff) -> Option<(String, Option<String>)> {
    let folder = file.path().strip_suffix(NAME)?;
    let old_blob = file.old_blob.filter(|_| file.former_path().is_none());
    Some((folder.to_owned(), old_blob.map(str::to_owned)))
}

/// The default knows the conventions alone, and costs nothing to make.
#[derive(Clone, Debug, Default)]
pub struct Classifier {
    measured: HashMap<String, Class>,
    globs: Vec<(Class, GlobSet)>,
    attributes: Vec<attributes::Rules>,
}

impl Classifier {
    /// Takes over the classes that `diff-budget` gave to the files of a change.
    pub fn with_measured(self, growth: Growth) -> Self {
        let measured = growth.files.into_iter().map(|file| (file.path, file.class)).collect();
        Self { measured, ..self }
    }

    /// Puts what `patterns` match in `class`, as [`glob_set`] reads them; an earlier call wins.
    pub fn with_globs(mut self, class: Class, patterns: &[impl AsRef<str>]) -> Result<Self> {
        if !patterns.is_empty() {
            self.globs.push((class, glob_set(patterns)?));
        }
        Ok(self)
    }

    /// Honours `linguist-generated` in the `.gitattributes` of `folder` (`""` for the root).
    /// Add outer folders first.
    pub fn with_attributes(mut self, folder: &str, text: &str) -> Self {
        self.attributes.extend(attributes::Rules::parse(folder, text));
        self
    }

    pub fn classify(&self, path: &str) -> Class {
        let measured = self.measured.get(path).copied();
        measured.or_else(|| self.overridden(path)).unwrap_or_else(|| by_convention(path))
    }

    /// The class of a file that a machine wrote, which is never "generated" unless it is a lock file.
    pub fn classify_as_written(&self, path: &str) -> Class {
        match self.classify(path) {
            Class::Generated if !is_lock_file(path) => conventions::as_written_by_hand(path),
            class => class,
        }
    }

    /// The class that config or an attribute gives in place of the convention's.
    pub fn overridden(&self, path: &str) -> Option<Class> {
        if let Some((class, _)) = self.globs.iter().find(|(_, set)| set.is_match(path)) {
            return Some(*class);
        }
        let generated = self.attributes.iter().rev().find_map(|rules| rules.generated(path))??;
        Some(if generated { Class::Generated } else { conventions::as_written_by_hand(path) })
    }

    /// Adds the attributes that bear on `paths` as they stood before a change, which so cannot
    /// exempt itself. `trusted` is the base branch's tip. Without one, `HEAD` stands in for it,
    /// except for the attribute files that the diff itself changes.
    pub fn with_attributes_of<'p>(
        mut self,
        objects: &mut Objects,
        trusted: Option<&str>,
        paths: impl Iterator<Item = &'p str>,
        changed: &OldAttributes,
    ) -> Result<Self> {
        // In this order an outer folder comes before those inside it.
        let mut folders = BTreeSet::from([""]);
        let parents: HashSet<&str> =
            paths.filter_map(|path| path.get(..=path.rfind('/')?)).collect();
        for path in parents {
            folders.extend(path.match_indices('/').take(MAX_DEPTH).map(|(end, _)| &path[..=end]));
        }
        let trusted = trusted.filter(|tip| !tip.is_empty());
        let source = |folder: &str| match changed.get(folder).filter(|_| trusted.is_none()) {
            Some(old_blob) => old_blob.clone(),
            // Git would die on a path that leaves the repository.
            None if folder.starts_with("./") || folder.starts_with("../") => None,
            None => Some(format!("{}:{folder}{NAME}", trusted.unwrap_or("HEAD"))),
        };
        let (folders, names): (Vec<&str>, Vec<String>) =
            folders.into_iter().filter_map(|folder| Some((folder, source(folder)?))).unzip();
        let mut found = Vec::new();
        objects.read_each(&names, |index, object| {
            let blob = object.filter(|object| object.is_blob);
            found.extend(blob.map(|blob| (folders[index], blob.bytes)));
        })?;
        for (folder, text) in found {
            self =
                self.with_attributes(folder.trim_end_matches('/'), &String::from_utf8_lossy(&text));
        }
        Ok(self)
    }
}
