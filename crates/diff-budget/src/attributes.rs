//! Reads `linguist-generated` as it stood before the change, which so cannot exempt itself.

use std::collections::{BTreeSet, HashSet};

use adl_classify::Classifier;
use adl_git::Objects;
use anyhow::Result;
use bstr::ByteSlice;

use crate::scan::Scan;

pub const NAME: &str = ".gitattributes";
/// Folders deeper than this are not searched.
const MAX_DEPTH: usize = 32;

/// `trusted` is the base branch's tip. Without one, `HEAD` stands in for it, except for the
/// attribute files that the diff itself changes.
pub fn add(
    mut classifier: Classifier,
    objects: &mut Objects,
    trusted: Option<&str>,
    scan: &Scan,
) -> Result<Classifier> {
    // In this order an outer folder comes before those inside it.
    let mut folders = BTreeSet::from([""]);
    let parents: HashSet<&str> =
        scan.files.iter().filter_map(|file| file.path.get(..=file.path.rfind('/')?)).collect();
    for path in parents {
        folders.extend(path.match_indices('/').take(MAX_DEPTH).map(|(end, _)| &path[..=end]));
    }
    let source = |folder: &str| match scan.old_attributes.get(folder).filter(|_| trusted.is_none())
    {
        Some(old_blob) => old_blob.clone(),
        // Git would die on a path that leaves the repository.
        None if folder.starts_with("./") || folder.starts_with("../") => None,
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
