//! Bytes to a tree, within limits.

use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Range, Tree};

pub(crate) type Grammar = fn() -> tree_sitter::Language;

const MAX_SOURCE_BYTES: usize = 2 << 20;
/// Error recovery can take quadratic time. The largest file allowed parses in about a second.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Why nothing is known about a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    UnknownLanguage,
    TooLarge,
    NotText,
    TooDeep,
    TooSlow,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownLanguage => write!(f, "no grammar for this kind of file"),
            Self::TooLarge => write!(f, "larger than {} MiB", MAX_SOURCE_BYTES >> 20),
            Self::NotText => write!(f, "holds NUL bytes, so it is binary or UTF-16"),
            Self::TooDeep => write!(f, "nested too deeply to parse"),
            Self::TooSlow => write!(f, "not parsed within {} seconds", TIME_LIMIT.as_secs()),
        }
    }
}

impl std::error::Error for Unreadable {}

pub(crate) fn decode(source: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Unreadable::TooLarge);
    }
    if source.contains(&0) {
        return Err(Unreadable::NotText);
    }
    Ok(adl_text::decode_lossy(source))
}

/// The text between two brackets, if it parses as a file would. Positions stay those of the whole text.
pub(crate) fn inside(grammar: Grammar, text: &str, open: Node, close: Node) -> Option<Tree> {
    let range = Range {
        start_byte: open.end_byte(),
        end_byte: close.start_byte(),
        start_point: open.end_position(),
        end_point: close.start_position(),
    };
    tree(grammar, text, Some(range)).ok().filter(|tree| !tree.root_node().has_error())
}

/// A `part` of the text is given up at its first error.
pub(crate) fn tree(grammar: Grammar, text: &str, part: Option<Range>) -> Result<Tree, Unreadable> {
    let mut parser = Parser::new();
    parser.set_language(&grammar()).expect("the grammars are built for this tree-sitter");
    parser.set_included_ranges(part.as_slice()).map_err(|_| Unreadable::NotText)?;
    let deadline = Instant::now() + TIME_LIMIT;
    let mut goes_on = |state: &ParseState| {
        let gives_up = Instant::now() > deadline || (part.is_some() && state.has_error());
        if gives_up { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut goes_on);
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options)).ok_or(Unreadable::TooSlow)
}
