//! The commands' own home folder. From one checkout to the next it keeps only downloaded packages.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files::{cleared, inside, make_writable, remove};

/// Package managers' caches, and none of their settings.
const KEPT: [&str; 16] = [
    ".bun/install/cache",
    ".cargo/git",
    ".cargo/registry",
    ".gradle/caches",
    ".gradle/wrapper",
    ".ivy2/cache",
    ".local/share/pnpm/store",
    ".local/share/uv/python",
    ".m2/repository",
    ".m2/wrapper",
    ".npm/_cacache",
    ".nuget/packages",
    ".pub-cache/hosted",
    ".yarn/berry/cache",
    "Library/pnpm/store",
    "go/pkg/mod",
];
/// The same, under `.cache` or, on macOS, `Library/Caches`.
const KEPT_IN_CACHE: [&str; 13] = [
    "Cypress",
    "Yarn",
    "composer",
    "deno",
    "go-build",
    "ms-playwright",
    "node/corepack",
    "pip",
    "pnpm",
    "pypoetry/artifacts",
    "pypoetry/cache",
    "uv",
    "yarn",
];

/// Tests that commit need a name, and get none of the user's settings.
const GIT_CONFIG: &str = "[user]\n\tname = adl\n\temail = adl@example.invalid\n";

pub struct Home(pub(crate) PathBuf);

impl Home {
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn reset(&self) -> Result<()> {
        let in_cache = |folder| KEPT_IN_CACHE.map(|name| Path::new(folder).join(name));
        let kept = KEPT.map(PathBuf::from).into_iter();
        let kept = kept.chain([".cache", "Library/Caches"].into_iter().flat_map(in_cache));
        let kept: Vec<PathBuf> = kept.map(|path| self.0.join(path)).collect();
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
