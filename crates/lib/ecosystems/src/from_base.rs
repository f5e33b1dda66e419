//! Reads `linguist-generated` as it stood before a change, which so cannot exempt itself.

use std::collections::{BTreeSet, HashMap, HashSet};

use adl_diff::FileDiff;
use adl_git::Objects;
use anyhow::Result;

use crate::Classifier;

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

impl Classifier {
    /// Adds the attributes that bear on `paths`. `trusted` is the base branch's tip. Without one,
    /// `HEAD` stands in for it, except for the attribute files that the diff itself changes.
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
