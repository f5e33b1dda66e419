//! Runs the binaries that were built beside this one.

use std::process::Command;

use anyhow::{Result, ensure};

pub fn command(name: &str) -> Result<Command> {
    let path = std::env::current_exe()?.with_file_name(name);
    ensure!(path.exists(), "{} is missing; build it with the same profile", path.display());
    Ok(Command::new(path))
}
