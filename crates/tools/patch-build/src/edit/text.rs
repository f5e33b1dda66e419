//! A file as a model sees it, and the way back to its exact bytes.

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use adl_text::{BOM, without_bom};
use bstr::ByteSlice;
use similar::{Algorithm, DiffTag};

use super::Miss;

/// Past this, unchanged lines inside a huge rewrite are written anew, with the same text.
const ALIGNMENT_TIME: Duration = Duration::from_secs(2);

pub(super) fn lines(text: &str) -> Vec<&str> {
    without_bom(text).lines().collect()
}

pub(super) struct Text<'a> {
    /// Decoded lossily, without their ends. Never written back.
    pub lines: Vec<Cow<'a, str>>,
    raw: Vec<&'a [u8]>,
    bom: &'a [u8],
    is_utf8: bool,
}

/// New bytes, as whole lines, for a range of old lines.
#[derive(PartialEq, Eq)]
pub(super) struct Splice {
    pub old: Range<usize>,
    new: Vec<u8>,
}

impl Splice {
    pub fn changes_anything(&self) -> bool {
        !self.old.is_empty() || !self.new.is_empty()
    }

    /// Two insertions at one place clash too, as nothing says which comes first.
    pub fn clashes_with_next(&self, next: &Splice) -> bool {
        next.old.start < self.old.end || next.old == self.old
    }
}

impl<'a> Text<'a> {
    pub fn of(bytes: &'a [u8]) -> Result<Self, Miss> {
        if bytes.contains(&0) {
            return Err(Miss::Binary);
        }
        let (bom, body) = bytes.split_at(if bytes.starts_with_str(BOM) { BOM.len() } else { 0 });
        Ok(Text {
            lines: body.lines().map(String::from_utf8_lossy).collect(),
            raw: body.lines_with_terminator().collect(),
            bom,
            is_utf8: body.is_utf8(),
        })
    }

    /// Turns `range` into `new`, leaving out the lines at either end that stay as they are.
    pub fn splice(&self, range: Range<usize>, new: &[impl AsRef<str>]) -> Result<Splice, Miss> {
        let old: Vec<&str> = self.lines[range.clone()].iter().map(AsRef::as_ref).collect();
        let new: Vec<&str> = new.iter().map(AsRef::as_ref).collect();
        let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[head..], &new[head..]);
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
        let start = range.start + head;

        let deadline = Some(Instant::now() + ALIGNMENT_TIME);
        let mut bytes = Vec::new();
        for step in similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline) {
            let (tag, olds, news) = step.as_tag_tuple();
            if tag == DiffTag::Equal {
                self.copy(start + olds.start..start + olds.end, &mut bytes);
                continue;
            }
            for line in &new[news] {
                if !self.is_utf8 && !line.is_ascii() {
                    return Err(Miss::LegacyEncoding);
                }
                bytes.extend_from_slice(line.as_bytes());
                bytes.extend_from_slice(self.ending_near(start + olds.start));
            }
        }
        Ok(Splice { old: start..start + old.len(), new: bytes })
    }

    /// The file's bytes with `splices`, which are in order and apart, made.
    pub fn with(&self, splices: &[Splice]) -> Vec<u8> {
        let mut bytes = self.bom.to_vec();
        let mut next = 0;
        for splice in splices {
            self.copy(next..splice.old.start, &mut bytes);
            bytes.extend_from_slice(&splice.new);
            next = splice.old.end;
        }
        self.copy(next..self.raw.len(), &mut bytes);
        if let Some(last) = self.raw.last().filter(|last| !last.ends_with(b"\n")) {
            let ending =
                if bytes.ends_with(b"\r\n") && !last.ends_with(b"\r") { "\r\n" } else { "\n" };
            bytes.truncate(bytes.strip_suffix(ending.as_bytes()).map_or(bytes.len(), <[u8]>::len));
        }
        bytes
    }

    /// A last line with no end is lent one, which [`with`](Self::with) takes back.
    fn copy(&self, range: Range<usize>, bytes: &mut Vec<u8>) {
        for index in range {
            bytes.extend_from_slice(self.raw[index]);
            match self.raw[index].last() {
                Some(b'\n') => {}
                Some(b'\r') => bytes.push(b'\n'),
                _ => bytes.extend_from_slice(self.ending_near(index)),
            }
        }
    }

    fn ending_near(&self, index: usize) -> &'static [u8] {
        let ended = self.raw.iter().take(index + 1).rfind(|line| line.ends_with(b"\n"));
        if ended.is_some_and(|line| line.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" }
    }
}
