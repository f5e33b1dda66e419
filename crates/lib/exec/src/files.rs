//! Changes files in folders that foreign code has written to, where any name may be a link.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

/// Removes a file, a link or a folder, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    let removed = match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            make_writable(path);
            fs::remove_dir_all(path)
        }),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        _ => fs::remove_file(path),
    };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}

/// Some tests leave folders that are locked. Links below are not followed.
pub(crate) fn make_writable(folder: &Path) {
    // If this fails, so does the next step, with a better message.
    let _ = Command::new("chmod").args(["-R", "u+rwX"]).arg(folder).output();
}

/// The place of `path` in `root`, unless a link or a file on the way would lead elsewhere.
pub(crate) fn inside(root: &Path, path: &Path) -> Option<PathBuf> {
    let is_in_the_way =
        |folder: &Path| fs::symlink_metadata(root.join(folder)).is_ok_and(|found| !found.is_dir());
    (!path.ancestors().skip(1).any(is_in_the_way)).then(|| root.join(path))
}

/// As [`inside`], with its folders made and whatever stood there removed.
pub(crate) fn cleared(root: &Path, path: &Path) -> Result<Option<PathBuf>> {
    let Some(place) = inside(root, path) else { return Ok(None) };
    remove(&place)?;
    fs::create_dir_all(place.parent().unwrap_or(root))?;
    Ok(Some(place))
}
