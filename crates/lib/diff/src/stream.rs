//! Cuts a diff into pieces that parse on their own, as it is read. Filling fresh memory with all
//! of a large diff costs more than parsing it.

use std::io::{self, Read};

use memchr::memmem;

use crate::{Error, FileDiff, clean, parse};

const PIECE_BYTES: usize = 256 << 10;
/// A piece ends in this much of its tail, so that little is carried over to the next.
const TAIL_BYTES: usize = 24 << 10;
const MAX_BYTES: usize = 512 << 20;
/// No line of a hunk starts this way, so the input can be cut here without looking back.
const BOUNDARY: &[u8] = b"\ndiff --git ";

pub struct Piece {
    bytes: Vec<u8>,
    lines_before: usize,
    is_last: bool,
}

impl Piece {
    /// Its bytes, if the diff ends with them.
    pub fn end_of_diff(&mut self) -> Option<&mut Vec<u8>> {
        self.is_last.then_some(&mut self.bytes)
    }

    /// Hands `visit` this piece's share of what [`clean`] and [`parse`] give for the whole input.
    pub fn for_each_file(&self, visit: impl FnMut(&FileDiff)) -> Result<(), Error> {
        let in_whole = |error: Error| Error { line: error.line + self.lines_before, ..error };
        parse(&clean(&self.bytes)).map_err(in_whole).map(|files| files.iter().for_each(visit))
    }
}

/// At least one piece, and none after an error.
pub fn pieces(mut input: impl Read) -> impl Iterator<Item = io::Result<Piece>> {
    let mut next = Some(Piece { bytes: Vec::new(), lines_before: 0, is_last: true });
    let mut room = MAX_BYTES;
    std::iter::from_fn(move || {
        let mut piece = next.take()?;
        let cut = fill(&mut input, &mut piece.bytes, &mut room);
        if let Ok(Some(cut)) = cut {
            let bytes = piece.bytes.split_off(cut);
            let lines = memchr::memchr_iter(b'\n', &piece.bytes).count();
            next = Some(Piece { bytes, lines_before: piece.lines_before + lines, is_last: true });
            piece.is_last = false;
        }
        Some(cut.map(|_| piece))
    })
}

/// Reads until there is a place to cut, and returns it; `None` at the end of the input.
fn fill(input: &mut impl Read, bytes: &mut Vec<u8>, room: &mut usize) -> io::Result<Option<usize>> {
    loop {
        bytes.reserve(PIECE_BYTES);
        let count = input.take(PIECE_BYTES as u64).read_to_end(bytes)?;
        let too_long = || io::Error::other("the input is over the limit of 512 MiB");
        *room = room.checked_sub(count).ok_or_else(too_long)?;
        if count < PIECE_BYTES {
            return Ok(None);
        }
        let tail = bytes.len() - TAIL_BYTES;
        let cut = memmem::find_iter(&bytes[tail..], BOUNDARY).last().map(|at| tail + at + 1);
        let holds_file = |cut: &usize| {
            bytes.starts_with(&BOUNDARY[1..]) || memmem::find(&bytes[..*cut], BOUNDARY).is_some()
        };
        if let Some(cut) = cut.filter(holds_file) {
            return Ok(Some(cut));
        }
    }
}

#[test]
fn pieces_give_the_same_files_and_line_numbers_as_the_whole() {
    let section = |n: usize| {
        let lines = "+line\n".repeat(n);
        format!("diff --git a/{n} b/{n}\n--- a/{n}\n+++ b/{n}\n@@ -0,0 +1,{n} @@\n{lines}")
    };
    let sections: String = [PIECE_BYTES / 2].into_iter().chain(1..600).map(section).collect();
    let diff = "log\n".repeat(PIECE_BYTES / 4 - 100) + &sections;
    let diff = diff.as_bytes();
    assert!(pieces(diff).count() > 2);
    let mut whole = parse(diff).unwrap().into_iter();
    for piece in pieces(diff) {
        piece.unwrap().for_each_file(|file| assert_eq!(Some(file), whole.next().as_ref())).unwrap();
    }
    assert_eq!(whole.next(), None);

    let cut = &diff[..diff.len() - 6];
    let last = pieces(cut).last().unwrap().unwrap();
    assert_eq!(last.for_each_file(|_| ()).unwrap_err(), parse(cut).unwrap_err());
}
