//! The dependencies that a project declares, for npm, Python, Cargo, Go, Maven, Gradle and .NET.
//!
//! Manifests are read as text through [`Files`], so they can come from git objects. None is ever run.

mod cargo;
mod dotnet;
mod go;
mod jvm;
mod npm;
mod python;

use std::collections::BTreeSet;

use adl_text::paths::{child, name_of};

const MAX_MANIFEST_BYTES: usize = 1 << 20;

/// One version of a repository. Paths are from its root, which is the folder `""`.
pub trait Files {
    /// The names of the files directly in `folder`.
    fn names_in(&self, folder: &str) -> Vec<String>;
    fn read(&self, path: &str) -> Option<Vec<u8>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ecosystem {
    Npm,
    Python,
    Cargo,
    Go,
    Jvm,
    DotNet,
}

/// What the manifests in one folder declare, taken together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Manifest {
    pub folder: String,
    /// The files read.
    pub paths: Vec<String>,
    /// What the project's own code is imported as: its package, crates or module path.
    pub names: Vec<String>,
    /// Of every kind, development and optional ones included. Maven's are `group:artifact`.
    pub dependencies: BTreeSet<String>,
    /// A file could not be understood, so `dependencies` may lack some.
    pub incomplete: bool,
    /// The `type` of a `package.json`: `module` or `commonjs`.
    pub module_type: Option<String>,
}

/// Adds one file's declarations; `None` when it cannot be understood.
type Read = fn(&str, &mut Manifest) -> Option<()>;

impl Manifest {
    fn take_in(&mut self, read: Read, bytes: Option<&[u8]>) {
        let bytes = bytes.filter(|bytes| bytes.len() <= MAX_MANIFEST_BYTES && !bytes.contains(&0));
        let understood = bytes.and_then(|bytes| {
            read(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}'), self)
        });
        self.incomplete |= understood.is_none();
    }
}

impl Ecosystem {
    /// The ecosystem that a source file's imports are resolved in.
    pub fn of(source_path: &str) -> Option<Self> {
        match source_path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Some(Self::Npm),
            "py" | "pyi" => Some(Self::Python),
            "rs" => Some(Self::Cargo),
            "go" => Some(Self::Go),
            "java" => Some(Self::Jvm),
            "cs" => Some(Self::DotNet),
            _ => None,
        }
    }

    /// Whether a file of this name is one of the ecosystem's manifests.
    pub fn is_manifest(self, name: &str) -> bool {
        self.reader(name).is_some()
    }

    /// `name` is a file's name, or its path from the project's folder.
    fn reader(self, name: &str) -> Option<Read> {
        let name = name.to_ascii_lowercase();
        match self {
            Self::Npm => (name == "package.json").then_some(npm::read),
            Self::Python => python::reader(&name),
            Self::Cargo => (name == "cargo.toml").then_some(cargo::read),
            Self::Go => (name == "go.mod").then_some(go::read),
            Self::Jvm => jvm::reader(&name),
            Self::DotNet => dotnet::is_manifest(&name).then_some(dotnet::read),
        }
    }

    /// What one version of one manifest file declares.
    pub fn dependencies_in(self, path: &str, bytes: &[u8]) -> BTreeSet<String> {
        let mut manifest = Manifest::default();
        if let Some(read) = self.reader(name_of(path)) {
            manifest.take_in(read, Some(bytes));
        }
        manifest.dependencies
    }

    /// The manifests in exactly this folder.
    pub fn manifest_in(self, files: &(impl Files + ?Sized), folder: &str) -> Option<Manifest> {
        let mut names = files.names_in(folder);
        let annex = match self {
            Self::Python => Some("requirements"),
            Self::Jvm => Some("gradle"),
            _ => None,
        };
        if let Some(annex) = annex {
            names.extend(
                files.names_in(&child(folder, annex)).iter().map(|name| child(annex, name)),
            );
        }
        let mut manifest = Manifest { folder: folder.to_owned(), ..Manifest::default() };
        for (name, read) in names.iter().filter_map(|name| Some((name, self.reader(name)?))) {
            let path = child(folder, name);
            manifest.take_in(read, files.read(&path).as_deref());
            manifest.paths.push(path);
        }
        (!manifest.paths.is_empty()).then_some(manifest)
    }
}

/// The string literals in a build script, which is code and so can only be skimmed.
fn string_literals(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2))
}

/// XML that is nested no deeper than the recursive parser can bear.
fn parse_xml(text: &str) -> Option<roxmltree::Document<'_>> {
    const MAX_DEPTH: usize = 100;
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with(['!', '?'])) {
        let closes_itself = tag.trim_end().ends_with("/>") && tag.matches('>').count() == 1;
        depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!closes_itself)
        };
        if depth > MAX_DEPTH {
            return None;
        }
    }
    roxmltree::Document::parse(text).ok()
}
