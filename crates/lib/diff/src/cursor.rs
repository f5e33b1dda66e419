//! A position in the input. Line numbers are only worked out for an error.

use crate::Error;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    input: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Cursor { input, rest: input }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn at(&self, prefix: &str) -> bool {
        self.rest.starts_with(prefix.as_bytes())
    }

    /// Takes the current line, without its line feed.
    #[inline]
    pub fn take(&mut self) -> &'a [u8] {
        let end = memchr::memchr(b'\n', self.rest).unwrap_or(self.rest.len());
        let line = &self.rest[..end];
        self.rest = self.rest.get(end + 1..).unwrap_or_default();
        line
    }

    pub fn skip(&mut self, bytes: usize) {
        self.rest = &self.rest[bytes..];
    }

    /// Takes the current line if it starts with `prefix`, and returns what follows the prefix.
    pub fn take_after(&mut self, prefix: &str) -> Option<&'a [u8]> {
        self.at(prefix).then(|| &self.take()[prefix.len()..])
    }

    pub fn peek(mut self) -> &'a [u8] {
        self.take()
    }

    pub fn next_line(mut self) -> Self {
        self.take();
        self
    }

    pub fn since(&self, start: Self) -> &'a [u8] {
        &start.rest[..start.rest.len() - self.rest.len()]
    }

    pub fn error(&self, problem: impl Into<String>, help: &'static str) -> Error {
        let before = self.since(Cursor::new(self.input));
        Error {
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            problem: problem.into(),
            help,
        }
    }
}

/// Splits at the first `byte`. On header lines a plain loop beats setting up a search.
pub(crate) fn split_at_byte(text: &[u8], byte: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|found| *found == byte).map(|at| (&text[..at], &text[at + 1..]))
}
