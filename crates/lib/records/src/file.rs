//! The journal as a local file.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::lines::{NextLine, Visit, visit_lines};

/// How much is read at a time. A longer line counts as damaged.
const BLOCK: u64 = 1 << 20;

pub(crate) fn read(path: &Path, visit: Visit) -> Result<()> {
    let read = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => opened.map_err(Into::into).and_then(|file| read_backwards(&file, visit)),
    };
    read.with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn append(path: &Path, next_line: NextLine) -> Result<bool> {
    append_locked(path, next_line).with_context(|| format!("cannot write {}", path.display()))
}

fn append_locked(path: &Path, next_line: NextLine) -> Result<bool> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    file.lock()?;
    let Some(mut line) = next_line(&mut |visit| read_backwards(&file, visit))? else {
        return Ok(false);
    };
    // A writer that was killed may have left half a line, which must not swallow this one.
    let mut last = *b"\n";
    file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
    if last != *b"\n" {
        line.insert(0, '\n');
    }
    file.write_all(line.as_bytes())?;
    Ok(true)
}

fn read_backwards(file: &File, visit: Visit) -> Result<()> {
    let mut end = file.metadata()?.len();
    let mut block = Vec::new();
    while end > 0 {
        let start = end.saturating_sub(BLOCK);
        block.resize((end - start) as usize, 0);
        file.read_exact_at(&mut block, start)?;
        // The block's first line may have begun in the block before.
        let cut = block.find_byte(b'\n').filter(|_| start > 0).unwrap_or(0);
        if visit_lines(&block[cut..], visit).is_break() {
            break;
        }
        end = start + cut as u64;
    }
    Ok(())
}
