//! Reads `linguist-generated` as it stood before the change, which so cannot exempt itself.

use std::collections::{BTreeMap, BTreeSet};

use adl_classify::Classifier;
use adl_diff::FileDiff;
use adl_git::Objects;
use anyhow::Result;
use bstr::ByteSlice;

const NAME: &str = ".gitattributes";
/// Folders deeper than this are not searched.
const MAX_DEPTH: usize = 32;

/// `trusted` is the base branch's tip. Without one, `HEAD` stands in for it, except for the
/// attribute files that the diff itself changes.
pub fn add(
    mut classifier: Classifier,
    objects: &mut Objects,
    trusted: Option<&str>,
    files: &[FileDiff],
) -> Result<Classifier> {
    // In this order an outer folder comes before those inside it.
    let mut folders = BTreeSet::from([""]);
    let mut changed = BTreeMap::new();
    for file in files {
        let path = file.path();
        folders.extend(path.match_indices('/').take(MAX_DEPTH).map(|(end, _)| &path[..=end]));
        if let Some(folder) = path.strip_suffix(NAME).filter(|_| trusted.is_none()) {
            changed.insert(folder, file.old_blob.filter(|_| file.former_path().is_none()));
        }
    }
    let source = |folder| match changed.get(folder) {
        Some(old_blob) => old_blob.map(str::to_owned),
        // Git would die on a path that leaves the repository.
        None if str::starts_with(folder, "./") || str::starts_with(folder, "../") => None,
        None => Some(format!("{}:{folder}{NAME}", trusted.unwrap_or("HEAD"))),
    };
    let (folders, names): (Vec<&str>, Vec<String>) =
        folders.into_iter().filter_map(|folder| Some((folder, source(folder)?))).unzip();
    let mut found = Vec::new();
    objects.read_each(&names, |index, object| {
        found.extend(
            object.filter(|object| object.is_blob).map(|blob| (folders[index], blob.bytes)),
        );
    })?;
    for (folder, text) in found {
        classifier = classifier.with_attributes(folder.trim_end_matches('/'), &text.to_str_lossy());
    }
    Ok(classifier)
}
