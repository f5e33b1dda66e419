//! Files of the source tree that are built into `adl`, so that it needs no checkout.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Each file's name and text.
pub type Files = &'static [(&'static str, &'static str)];

/// The named files of a folder of this crate.
macro_rules! embed {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder, "/", $name)))),*]
    };
}
pub(crate) use embed;

pub const SCRIPTS: Files = embed!("scripts":
    "lib.sh", "validate.sh", "generate.sh", "review.sh", "fix.sh", "conflicts.sh",
    "review-branch.sh", "check.sh", "conflicts-branch.sh", "status.sh",
);

pub fn unpack(files: Files, folder: &Path) -> Result<()> {
    files.iter().try_for_each(|(name, text)| write(&folder.join(name), text))
}

/// Makes the file's folder too.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}
