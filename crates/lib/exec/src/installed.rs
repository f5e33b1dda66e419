//! Keeps what `setup` installed as `setup` left it, so that one commit's tests cannot change the
//! packages that the next commit is checked with.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use crate::files::remove;

/// What became of the installed files while other commands ran.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Found {
    Intact,
    Changed,
    /// A changed file is a hard link, so its package manager's cache is changed too.
    ChangedInCache,
}

/// Notes every file below the roots, in `record`.
pub(crate) fn note(roots: &[PathBuf], record: &Path) -> Result<()> {
    let mut lines = Vec::new();
    let listed = walk(roots, |path, found| {
        lines.extend([stamp(found).as_bytes(), b" ", bytes(path), b"\0"].concat());
        Ok(true)
    });
    // What cannot be listed is not kept.
    Ok(fs::write(record, if listed.is_ok() { lines } else { Vec::new() })?)
}

/// Removes what was added since [`note`], or everything if a noted file has changed or gone.
pub(crate) fn restore(roots: &[PathBuf], record: &Path) -> Result<Found> {
    let record = fs::read(record).unwrap_or_default();
    let lines = record.split_str("\0").filter_map(|line| line.split_once_str(" "));
    let mut noted: HashMap<&[u8], &[u8]> = lines.map(|(stamp, path)| (path, stamp)).collect();
    let mut worst = Found::Intact;
    let walked = walk(roots, |path, found| {
        let Some(old) = noted.remove(bytes(path)) else {
            return remove(path).map(|()| false).map_err(io::Error::other);
        };
        if old != stamp(found).as_bytes() {
            let is_shared = found.is_file() && found.nlink() > 1;
            worst = worst.max(if is_shared { Found::ChangedInCache } else { Found::Changed });
        }
        Ok(true)
    });
    if walked.is_err() || !noted.is_empty() {
        worst = worst.max(Found::Changed);
    }
    if worst != Found::Intact {
        roots.iter().try_for_each(|root| remove(root))?;
    }
    Ok(worst)
}

/// No program can set a file's change time. A folder's moves with every file that is added.
fn stamp(found: &Metadata) -> String {
    match found.is_dir() {
        true => format!("{:o}", found.mode()),
        false => format!("{}.{}:{}", found.ctime(), found.ctime_nsec(), found.len()),
    }
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

/// Follows no link. `visit` says whether to enter a folder.
fn walk(
    roots: &[PathBuf],
    mut visit: impl FnMut(&Path, &Metadata) -> io::Result<bool>,
) -> io::Result<()> {
    let root = |path: &PathBuf| Ok((path.clone(), fs::symlink_metadata(path)?));
    let mut waiting = roots.iter().map(root).collect::<io::Result<Vec<_>>>()?;
    while let Some((path, found)) = waiting.pop() {
        if visit(&path, &found)? && found.is_dir() {
            for entry in fs::read_dir(&path)? {
                let entry = entry?;
                waiting.push((entry.path(), entry.metadata()?));
            }
        }
    }
    Ok(())
}
