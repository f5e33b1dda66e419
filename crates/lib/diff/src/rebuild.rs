//! The new side of a file, from its old bytes and its hunks.

use std::fmt;

use bstr::ByteSlice;

use crate::{FileDiff, LineKind};

/// The old bytes are not those that the diff was made from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mismatch {
    pub path: String,
    pub old_line: usize,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the diff does not fit {:?} at line {}", self.path, self.old_line)
    }
}

impl std::error::Error for Mismatch {}

impl FileDiff<'_> {
    /// Applies the hunks to `old` (empty for an added file), exactly where they say they belong.
    /// A binary section has no hunks, so check [`binary`](Self::binary) first.
    pub fn rebuild(&self, old: &[u8]) -> Result<Vec<u8>, Mismatch> {
        let mismatch = |old_line| Mismatch { path: self.path().to_owned(), old_line };
        let mut new = Vec::with_capacity(old.len() + self.raw.len());
        let mut old_lines = old.lines_with_terminator();
        let mut taken = 0;
        // Converting a diff's line ends there and back strips those of a CRLF file too.
        let mut lost_returns = false;
        for hunk in &self.hunks {
            let before = hunk.old_start.saturating_sub(hunk.old_len.min(1)) as usize;
            if before < taken {
                return Err(mismatch(before + 1));
            }
            while taken < before {
                taken += 1;
                new.extend_from_slice(old_lines.next().ok_or_else(|| mismatch(taken))?);
            }
            for line in hunk.lines() {
                if line.kind == LineKind::Added {
                    new.extend_from_slice(line.text);
                    if line.newline {
                        new.extend_from_slice(if lost_returns { b"\r\n" } else { b"\n" });
                    }
                    continue;
                }
                taken += 1;
                let real = old_lines.next().ok_or_else(|| mismatch(taken))?;
                match real.strip_prefix(line.text) {
                    Some(b"\n") => lost_returns = false,
                    Some(b"\r\n") => lost_returns = true,
                    Some(b"") if !line.newline => {}
                    _ => return Err(mismatch(taken)),
                }
                if line.kind == LineKind::Context {
                    new.extend_from_slice(real);
                }
            }
        }
        new.extend_from_slice(old_lines.as_bytes());
        Ok(new)
    }
}
