//! Finds the binaries that were built with this one, which cargo puts a folder above its examples.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

pub fn path(name: &str) -> Result<PathBuf> {
    let path = std::env::current_exe()?.with_file_name("..").join(name);
    ensure!(path.exists(), "{} is missing; build it with the same profile", path.display());
    Ok(path)
}

pub fn command(name: &str) -> Result<Command> {
    path(name).map(Command::new)
}
