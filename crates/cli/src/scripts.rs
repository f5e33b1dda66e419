//! The files of `scripts/`, embedded so that an installed `adl` needs no checkout.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

macro_rules! scripts {
    ($($name:literal),*) => {
        &[$((concat!($name, ".sh"), include_str!(concat!("../scripts/", $name, ".sh")))),*]
    };
}

const SCRIPTS: &[(&str, &str)] = scripts!(
    "lib",
    "validate",
    "generate",
    "review",
    "fix",
    "conflicts",
    "review-branch",
    "check",
    "conflicts-branch",
    "status"
);

pub fn unpack(folder: &Path) -> Result<()> {
    SCRIPTS.iter().try_for_each(|(name, text)| {
        fs::write(folder.join(name), text)
            .with_context(|| format!("cannot write {name} in {}", folder.display()))
    })
}
