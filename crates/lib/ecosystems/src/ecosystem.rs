//! What describes an ecosystem. Every part but the name may be left out.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;

use adl_text::paths::{child, extension_of, name_of};

use crate::commands::{Commands, Top};
use crate::manifest::{Files, Manifest, Read};

/// Names in lower case, in which `*` stands for any text.
pub(crate) type Patterns = &'static [&'static str];

/// The environment of a command.
pub type Variables = BTreeMap<OsString, OsString>;

pub struct Ecosystem {
    /// Also the name of the check that `adl init` writes.
    pub name: &'static str,
    /// Of its source files.
    pub extensions: &'static [&'static str],

    /// The files that say what is installed. No machine may edit these, nor the next two kinds.
    pub(crate) manifests: Patterns,
    pub(crate) lock_files: Patterns,
    /// The package manager's settings. `dir/` is a folder at the root.
    pub(crate) settings: Patterns,
    /// How to read the dependencies of a file, by its lower-case path from the project's folder.
    pub(crate) reader: fn(&str) -> Option<Read>,
    /// A folder of a project that holds more of its manifests.
    pub(crate) manifest_folder: Option<&'static str>,
    /// The files that configure tests, linters, hooks or CI. `dir/` is a folder at the root.
    pub(crate) check_config: Patterns,

    /// Generated files spend no budget, so list only names that nobody writes by hand.
    pub(crate) generated_files: Patterns,
    pub(crate) generated_folders: Patterns,
    pub(crate) test_files: Patterns,
    pub(crate) test_folders: Patterns,
    /// Tells a test by its folder and name, where letter case matters.
    pub(crate) is_test: fn(&str, &str) -> bool,
    /// Files that stand for their folder, so that their own name says nothing.
    pub(crate) entry_files: Patterns,

    /// Folders of downloaded packages, under the home folder. They hold no settings.
    pub home_caches: &'static [&'static str],
    /// The same, under the system's folder for caches.
    pub system_caches: &'static [&'static str],
    /// Makes commands load the code of a clone, given its folder and its source files, and never
    /// the user's checkout or its build output.
    pub point_at_clone: fn(&mut Variables, &Path, &[String]),
    /// Guesses a repository's commands, for `adl init`.
    pub detect: fn(&Top) -> Option<Commands>,
}

impl Ecosystem {
    /// An ecosystem of which nothing else is known.
    pub(crate) const fn named(name: &'static str) -> Self {
        Self {
            name,
            extensions: &[],
            manifests: &[],
            lock_files: &[],
            settings: &[],
            reader: |_| None,
            manifest_folder: None,
            check_config: &[],
            generated_files: &[],
            generated_folders: &[],
            test_files: &[],
            test_folders: &[],
            is_test: |_, _| false,
            entry_files: &[],
            home_caches: &[],
            system_caches: &[],
            point_at_clone: |_, _, _| {},
            detect: |_| None,
        }
    }

    pub fn has_source(&self, path: &str) -> bool {
        let extension = extension_of(path);
        self.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
    }

    /// Whether dependencies are read from a file of this name.
    pub fn is_manifest(&self, name: &str) -> bool {
        self.reader_of(name).is_some()
    }

    fn reader_of(&self, name: &str) -> Option<Read> {
        (self.reader)(&name.to_ascii_lowercase())
    }

    /// What one version of one manifest file declares.
    pub fn dependencies_in(&self, path: &str, bytes: &[u8]) -> BTreeSet<String> {
        let mut manifest = Manifest::default();
        if let Some(read) = self.reader_of(name_of(path)) {
            manifest.take_in(read, Some(bytes));
        }
        manifest.dependencies
    }

    /// The manifests in exactly this folder.
    pub fn manifest_in(&self, files: &(impl Files + ?Sized), folder: &str) -> Option<Manifest> {
        let mut names = files.names_in(folder);
        if let Some(inner) = self.manifest_folder {
            let more = files.names_in(&child(folder, inner));
            names.extend(more.iter().map(|name| child(inner, name)));
        }
        let mut manifest = Manifest { folder: folder.to_owned(), ..Manifest::default() };
        for (name, read) in names.iter().filter_map(|name| Some((name, self.reader_of(name)?))) {
            let path = child(folder, name);
            manifest.take_in(read, files.read(&path).as_deref());
            manifest.paths.push(path);
        }
        (!manifest.paths.is_empty()).then_some(manifest)
    }
}

impl PartialEq for Ecosystem {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
