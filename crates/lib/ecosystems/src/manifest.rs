//! The dependencies that a project declares.
//!
//! Manifests are read as text through [`Files`], so they can come from git objects. None is ever run.

use std::collections::BTreeSet;

const MAX_MANIFEST_BYTES: usize = 1 << 20;

/// One version of a repository. Paths are from its root, which is the folder `""`.
pub trait Files {
    /// The names of the files directly in `folder`.
    fn names_in(&self, folder: &str) -> Vec<String>;
    fn read(&self, path: &str) -> Option<Vec<u8>>;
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
pub(crate) type Read = fn(&str, &mut Manifest) -> Option<()>;

impl Manifest {
    pub(crate) fn take_in(&mut self, read: Read, bytes: Option<&[u8]>) {
        let bytes = bytes.filter(|bytes| bytes.len() <= MAX_MANIFEST_BYTES && !bytes.contains(&0));
        let understood = bytes.and_then(|bytes| read(&adl_text::decode_lossy(bytes), self));
        self.incomplete |= understood.is_none();
    }
}

/// The string literals in a build script, which is code and so can only be skimmed.
pub(crate) fn string_literals(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2))
}

/// XML that is nested no deeper than the recursive parser can bear.
pub(crate) fn parse_xml(text: &str) -> Option<roxmltree::Document<'_>> {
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
