//! The commands' own home folder. From one checkout to the next it keeps only downloaded packages.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use adl_ecosystems::ECOSYSTEMS;
use anyhow::Result;

use crate::files::{cleared, inside, make_writable, remove};

/// Tests that commit need a name, and get none of the user's settings.
const GIT_CONFIG: &str = "[user]\n\tname = adl\n\temail = adl@example.invalid\n";

pub struct Home(pub(crate) PathBuf);

impl Home {
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn reset(&self) -> Result<()> {
        let mut kept = Vec::new();
        for ecosystem in ECOSYSTEMS {
            kept.extend(ecosystem.home_caches.iter().map(|name| self.0.join(name)));
            for folder in [".cache", "Library/Caches"].map(|folder| self.0.join(folder)) {
                kept.extend(ecosystem.system_caches.iter().map(|name| folder.join(name)));
            }
        }
        fs::create_dir_all(&self.0)?;
        keep_only(&self.0, &kept).or_else(|_| {
            make_writable(&self.0);
            keep_only(&self.0, &kept)
        })?;
        fs::create_dir_all(self.0.join(".local/bin"))?;
        Ok(fs::write(self.0.join(".gitconfig"), GIT_CONFIG)?)
    }

    /// Makes `~/name` lead to one of the user's files or folders. That grants no access to it.
    pub fn link(&self, name: &Path, target: &Path) -> Result<()> {
        cleared(&self.0, name)?.map_or(Ok(()), |place| Ok(symlink(target, place)?))
    }

    pub fn write(&self, name: &Path, content: &[u8]) -> Result<()> {
        cleared(&self.0, name)?.map_or(Ok(()), |place| Ok(fs::write(place, content)?))
    }

    /// The content of `~/name` if it is a file of this folder's own, and no link.
    pub fn read(&self, name: &Path) -> Option<Vec<u8>> {
        let place = inside(&self.0, name)?;
        fs::symlink_metadata(&place).ok()?.is_file().then(|| fs::read(place).ok())?
    }
}

fn keep_only(folder: &Path, kept: &[PathBuf]) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if !entry.file_type()?.is_dir() || !kept.iter().any(|kept| kept.starts_with(&path)) {
            remove(&path)?;
        } else if !kept.contains(&path) {
            keep_only(&path, kept)?;
        }
    }
    Ok(())
}
