//! Tells source, tests, docs and generated files apart by their path in the repository.
//!
//! Config globs come first, then `linguist-generated`, then each language's conventions.

mod attributes;
mod conventions;
mod from_base;
pub mod manifests;
mod media;
pub mod protected;

use std::collections::HashMap;

use adl_dossier::Growth;
use anyhow::{Result, anyhow};
use globset::{Glob, GlobBuilder, GlobSetBuilder};

pub use adl_dossier::Class;
pub use conventions::{by_convention, is_agent_instructions, is_lock_file};
pub use from_base::{OldAttributes, old_attributes};
pub use globset::GlobSet;
pub use media::is_media;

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
}

/// Patterns as in `.gitignore`: one with no slash matches at any depth, and a folder covers what
/// it holds.
pub fn glob_set(patterns: &[impl AsRef<str>]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.iter().map(AsRef::as_ref) {
        let anchored = anchor(pattern.trim_end_matches('/'));
        for form in [format!("{anchored}/**"), anchored] {
            set.add(
                glob(&form).map_err(|error| anyhow!("bad glob {pattern:?}: {}", error.kind()))?,
            );
        }
    }
    Ok(set.build()?)
}

fn anchor(pattern: &str) -> String {
    if pattern.contains('/') {
        pattern.trim_start_matches("./").trim_start_matches('/').to_owned()
    } else {
        format!("**/{pattern}")
    }
}

fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(true).build()
}
