//! Parses a diff a piece at a time. Filling fresh memory with all of it costs more than parsing.

use std::io::{self, Read};

use memchr::memmem;

use crate::{Error, FileDiff, clean, parse};

const PIECE_BYTES: usize = 128 << 10;
const MAX_BYTES: usize = 512 << 20;
/// No line of a hunk starts this way, so the input can be cut here without looking back.
const BOUNDARY: &[u8] = b"\ndiff --git ";

/// Hands `visit` each file that [`clean`] and [`parse`] would give for the whole input.
pub fn parse_stream(mut input: impl Read, mut visit: impl FnMut(&FileDiff)) -> io::Result<()> {
    let mut buffer = Vec::with_capacity(2 * PIECE_BYTES);
    let (mut total, mut lines_before) = (0, 0);
    loop {
        let kept = buffer.len();
        let at_end =
            input.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut buffer)? < PIECE_BYTES;
        total += buffer.len() - kept;
        if total > MAX_BYTES {
            return Err(io::Error::other("the input is over the limit of 512 MiB"));
        }
        let cut = memmem::rfind(&buffer[kept..], BOUNDARY).map(|at| kept + at + 1);
        let holds_file = |cut: &usize| {
            buffer.starts_with(&BOUNDARY[1..]) || memmem::find(&buffer[..*cut], BOUNDARY).is_some()
        };
        let Some(end) = at_end.then_some(buffer.len()).or(cut.filter(holds_file)) else {
            continue;
        };
        let in_whole =
            |error: Error| io::Error::other(Error { line: error.line + lines_before, ..error });
        parse(&clean(&buffer[..end])).map_err(in_whole)?.iter().for_each(&mut visit);
        if at_end {
            return Ok(());
        }
        lines_before += memchr::memchr_iter(b'\n', &buffer[..end]).count();
        buffer.drain(..end);
    }
}

#[test]
fn pieces_give_the_same_files_and_line_numbers_as_the_whole() {
    let section = |n: usize| {
        format!(
            "diff --git a/{n} b/{n}\n--- a/{n}\n+++ b/{n}\n@@ -0,0 +1,{n} @@\n{}",
            "+line\n".repeat(n)
        )
    };
    let diff = "log\n".repeat(PIECE_BYTES)
        + &[1, PIECE_BYTES].into_iter().chain(2..500).map(section).collect::<String>();
    let mut whole = parse(diff.as_bytes()).unwrap().into_iter();
    parse_stream(diff.as_bytes(), |file| assert_eq!(Some(file), whole.next().as_ref())).unwrap();
    assert_eq!(whole.next(), None);

    let cut = &diff.as_bytes()[..diff.len() - 6];
    assert_eq!(
        parse_stream(cut, |_| ()).unwrap_err().to_string(),
        parse(cut).unwrap_err().to_string()
    );
}
