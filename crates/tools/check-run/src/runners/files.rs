//! Reads files that a repository's code may have written. No link is followed.

use std::fs;
use std::path::{Path, PathBuf};

/// A larger file counts as unreadable, and so its run as unfinished.
const LARGEST_FILE: u64 = 256 << 20;
const NOT_SEARCHED: [&str; 4] = [".git", ".tox", ".venv", "node_modules"];

pub(super) fn read(path: &Path) -> Option<String> {
    let found = fs::symlink_metadata(path).ok()?;
    let is_fit = found.is_file() && found.len() <= LARGEST_FILE && is_direct(path);
    Some(adl_text::decode_lossy(&is_fit.then(|| fs::read(path).ok())??).into_owned())
}

/// In order.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = is_direct(folder).then(|| fs::read_dir(folder).ok()).flatten();
    let mut paths: Vec<PathBuf> =
        listed.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The regular files at or below a path, in order, without installed packages.
pub(super) fn below(top: &Path) -> Vec<PathBuf> {
    let (mut waiting, mut found) = (vec![top.to_owned()], Vec::new());
    while let Some(path) = waiting.pop() {
        match fs::symlink_metadata(&path) {
            Ok(about) if about.is_file() => found.push(path),
            Ok(about) if about.is_dir() && !NOT_SEARCHED.iter().any(|it| path.ends_with(it)) => {
                waiting.extend(entries(&path));
            }
            _ => {}
        }
    }
    found.sort();
    found
}

fn is_direct(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}
