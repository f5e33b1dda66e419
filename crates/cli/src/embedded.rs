//! Files of the source tree that are built into `adl`, so that it needs no checkout.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// Each file's name and text.
pub type Files = &'static [(&'static str, &'static str)];

/// The named files of a folder of this crate.
macro_rules! embed {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder, "/", $name)))),*]
    };
}
pub(crate) use embed;

const SCRIPTS: Files = embed!("scripts":
    "lib.sh", "validate.sh", "generate.sh", "review.sh", "fix.sh", "conflicts.sh",
    "review-branch.sh", "check.sh", "conflicts-branch.sh", "status.sh",
);

/// Only its owner may look in, since dossiers pass through it with their secrets.
pub fn temporary_folder(prefix: &str) -> Result<TempDir> {
    let private = Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix(prefix).permissions(private).tempdir();
    folder.context("cannot make a temporary folder")
}

/// Writes a stage's script beside the library that it sources, and returns its path.
pub fn script(name: &str, folder: &Path) -> Result<PathBuf> {
    let name = format!("{name}.sh");
    unpack(SCRIPTS.iter().filter(|(file, _)| [&name, "lib.sh"].contains(file)), folder)?;
    Ok(folder.join(name))
}

pub fn unpack<'a>(
    files: impl IntoIterator<Item = &'a (&'a str, &'a str)>,
    folder: &Path,
) -> Result<()> {
    files.into_iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))
    })
}
