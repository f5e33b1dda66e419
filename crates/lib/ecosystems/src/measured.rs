//! The classes that `diff-budget` has already given to the files of a change.

use std::collections::HashMap;

use adl_dossier::Growth;

use crate::{Class, by_convention};

/// They follow the repository's own globs, so they win over the conventions.
pub struct Measured(HashMap<String, adl_dossier::Class>);

impl Measured {
    pub fn of(growth: Growth) -> Self {
        Self(growth.files.into_iter().map(|file| (file.path, file.class)).collect())
    }

    pub fn class(&self, path: &str) -> adl_dossier::Class {
        self.0.get(path).copied().unwrap_or_else(|| by_convention(path).into())
    }
}

impl From<Class> for adl_dossier::Class {
    fn from(class: Class) -> Self {
        match class {
            Class::Source => Self::Src,
            Class::Test => Self::Test,
            Class::Docs => Self::Docs,
            Class::Generated => Self::Generated,
        }
    }
}
