//! The files that a user names or keeps.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use adl_dossier::Dossier;
use anyhow::{Context, Result};

use crate::Options;

/// A run's dossier, in the run's folder.
pub const DOSSIER: &str = "dossier.json";

pub fn read_text(path: &Path) -> Result<String> {
    adl_text::decode(path.display(), adl_runner::read_file(path)?)
}

/// From a file, a run's folder, or stdin for `-`.
pub fn read_dossier(path: &Path) -> Result<Dossier> {
    let file = match path {
        _ if path == Path::new("-") => "/dev/stdin".into(),
        _ if path.is_dir() => path.join(DOSSIER),
        _ => path.to_owned(),
    };
    Dossier::parse(read_text(&file)?.as_bytes()).with_context(|| not_a_dossier(path))
}

pub fn not_a_dossier(path: &Path) -> String {
    format!("{} is not a dossier, such as a stage prints with --json", path.display())
}

/// Writes a file that an option names, and says so.
pub fn save(path: &Path, text: &str, options: &Options) -> Result<()> {
    if !options.dry_run {
        replace(path, text)?;
    }
    let verb = if options.dry_run { "Would write" } else { "Wrote" };
    crate::tell(format!("{verb} {}", path.display()));
    Ok(())
}

/// All or nothing, so that a full disk leaves no half of a file that would later pass for whole.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let written = match fs::symlink_metadata(path) {
        // Such as /dev/stdout, which a rename would remove.
        Ok(old) if !old.is_file() => fs::write(path, text),
        old => write_and_rename(path, text, old.map_or(0o666, |old| old.permissions().mode())),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn write_and_rename(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(path.parent().unwrap_or(path))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}
