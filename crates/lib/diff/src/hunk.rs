//! Hunks: counted once while parsing, split into lines only on demand.

use crate::cursor::{Cursor, split_at_byte};
use crate::{DAMAGED, Error, FileDiff};

/// Long hunks are counted this many bytes at a time, until a few lines are left.
const BLOCK: usize = 128;
const FEW_LINES: u32 = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk<'a> {
    /// As written: on a side of length 0, the line before the hunk.
    pub old_start: u32,
    pub old_len: u32,
    pub new_start: u32,
    pub new_len: u32,
    /// The `@@` line and everything under it.
    pub raw: &'a [u8],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line<'a> {
    pub kind: LineKind,
    /// Without the sign and the line feed. A carriage return stays.
    pub text: &'a [u8],
    /// `None` on an added line.
    pub old_line: Option<u32>,
    /// `None` on a removed line.
    pub new_line: Option<u32>,
    /// False on the last line of a file that has no final newline.
    pub newline: bool,
}

impl<'a> Hunk<'a> {
    pub fn lines(&self) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let mut cursor = Cursor::new(self.raw).next_line();
        let (mut old, mut new) = (self.old_start.., self.new_start..);
        std::iter::from_fn(move || {
            let kind = match cursor.rest().first()? {
                b'+' => LineKind::Added,
                b'-' => LineKind::Removed,
                _ => LineKind::Context,
            };
            Some(Line {
                kind,
                text: cursor.take().get(1..).unwrap_or_default(),
                old_line: if kind == LineKind::Added { None } else { old.next() },
                new_line: if kind == LineKind::Removed { None } else { new.next() },
                newline: cursor.take_after("\\").is_none(),
            })
        })
    }
}

/// Reads the hunk at the cursor into `file`. Until its counts are spent, every line is content.
pub(crate) fn read<'a>(cursor: &mut Cursor<'a>, file: &mut FileDiff<'a>) -> Result<(), Error> {
    let start = *cursor;
    let ((old_start, old_len), (new_start, new_len)) =
        ranges(cursor.take()).ok_or_else(|| start.error("unreadable hunk header", DAMAGED))?;
    let (mut old, mut new) = (old_len, new_len);
    while old > 0 || new > 0 {
        match cursor.rest().first() {
            // Editors, mailers and `diff.suppressBlankEmpty` drop the space of a blank line.
            Some(b' ' | b'\n') if old > 0 && new > 0 => (old, new) = (old - 1, new - 1),
            Some(b'-') if old > 0 => (old, file.removed) = (old - 1, file.removed + 1),
            Some(b'+') if new > 0 => (new, file.added) = (new - 1, file.added + 1),
            _ => {
                let path = file.path();
                let problem = format!("this hunk of {path:?} lacks {old} old and {new} new lines");
                return Err(start.error(problem, DAMAGED));
            }
        }
        while old.max(new) > FEW_LINES
            && let Some([context, added, removed]) = cursor.rest().first_chunk().and_then(signs)
            && context + removed <= old
            && context + added <= new
        {
            (old, new) = (old - context - removed, new - context - added);
            file.added += added as usize;
            file.removed += removed as usize;
            cursor.skip(BLOCK);
        }
        cursor.take();
        cursor.take_after("\\");
    }
    file.hunks.push(Hunk { old_start, old_len, new_start, new_len, raw: cursor.since(start) });
    Ok(())
}

/// How many context, added and removed lines start after the line feeds of a block; `None` if any
/// other kind does. With no branch, this compiles to vector instructions and outruns line splitting.
fn signs(block: &[u8; BLOCK + 1]) -> Option<[u32; 3]> {
    let [mut lines, mut context, mut added, mut removed] = [0_u8; 4];
    for (byte, next) in block[..BLOCK].iter().zip(&block[1..]) {
        let starts_line = u8::from(*byte == b'\n');
        lines += starts_line;
        context += starts_line & u8::from(*next == b' ');
        added += starts_line & u8::from(*next == b'+');
        removed += starts_line & u8::from(*next == b'-');
    }
    (lines == context + added + removed).then(|| [context, added, removed].map(u32::from))
}

fn ranges(header: &[u8]) -> Option<((u32, u32), (u32, u32))> {
    let (old, rest) = split_at_byte(header.strip_prefix(b"@@ -")?, b' ')?;
    let (new, rest) = split_at_byte(rest.strip_prefix(b"+")?, b' ')?;
    let (old, new) = (range(old)?, range(new)?);
    (rest.starts_with(b"@@") && (old.1, new.1) != (0, 0)).then_some((old, new))
}

fn range(text: &[u8]) -> Option<(u32, u32)> {
    let (start, len) = split_at_byte(text, b',').unwrap_or((text, b"1"));
    let (start, len) = (number(start)?, number(len)?);
    start.checked_add(len).map(|_| (start, len))
}

fn number(digits: &[u8]) -> Option<u32> {
    let shift =
        |sum: u32, digit: &u8| sum.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?);
    digits.iter().try_fold(0, shift).filter(|_| !digits.is_empty())
}
