//! Reads a whole file or stream, up to a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use adl_dossier::Malformed;
use anyhow::{Context, Result, ensure};

const MOST_BYTES: u64 = 512 << 20;

/// Marks an error as bad input: exit status 2, with nothing on stdout.
pub fn unreadable(error: impl std::fmt::Display) -> anyhow::Error {
    Malformed(format!("{error:#}")).into()
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let bytes =
        File::open(path).map_err(Into::into).and_then(|file| read_bounded(file, Vec::new()));
    bytes.with_context(|| format!("cannot read {}", path.display())).map_err(unreadable)
}

pub(crate) fn read_bounded(file: File, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let size = file.metadata().map_or(0, |metadata| metadata.len()).min(MOST_BYTES);
    bytes.reserve(size as usize + 1);
    file.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "the input is over the limit of 512 MiB");
    Ok(bytes)
}
