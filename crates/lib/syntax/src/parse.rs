//! Bytes to a tree, within limits.

use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Range, Tree};

use crate::{Language, Outline};

pub const MAX_SOURCE_BYTES: usize = 2 << 20;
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
    Ok(String::from_utf8_lossy(source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source)))
}

/// The text, if it is safe to hand to the language's grammar.
pub(crate) fn source(language: Language, bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    let text = decode(bytes)?;
    if language.overflows_scanner(&text) { Err(Unreadable::TooDeep) } else { Ok(text) }
}

/// Parses and does nothing else: the yardstick for benchmarks. True when the grammar accepts the whole file.
pub fn bare_parse(language: Language, source: &[u8]) -> bool {
    tree(language, source).is_ok_and(|tree| !tree.root_node().has_error())
}

pub(crate) struct Parsed<'a> {
    language: Language,
    text: Cow<'a, str>,
    tree: Tree,
}

impl<'a> Parsed<'a> {
    pub(crate) fn new(path: &str, bytes: &'a [u8]) -> Result<Self, Unreadable> {
        let language = Language::of(path).ok_or(Unreadable::UnknownLanguage)?;
        let text = source(language, bytes)?;
        let as_written = Self { language, tree: tree(language, text.as_bytes())?, text };
        if !as_written.tree.root_node().has_error() {
            return Ok(as_written);
        }
        let text = language.respell(&as_written.text);
        if text == as_written.text {
            return Ok(as_written);
        }
        let respelled =
            Self { language, tree: tree(language, text.as_bytes())?, text: text.into() };
        let is_better = !respelled.tree.root_node().has_error()
            || respelled.broken_lines() < as_written.broken_lines();
        Ok(if is_better { respelled } else { as_written })
    }

    fn broken_lines(&self) -> usize {
        self.outline().errors.iter().map(|error| error.lines.end + 1 - error.lines.start).sum()
    }

    pub(crate) fn outline(&self) -> Outline {
        self.language.read(&self.text, self.tree.root_node(), &[]).outline
    }
}

/// The text between two brackets, if it parses as a file would.
pub(crate) fn inside(language: Language, text: &str, open: Node, close: Node) -> Option<Tree> {
    let range = Range {
        start_byte: open.end_byte(),
        end_byte: close.start_byte(),
        start_point: open.end_position(),
        end_point: close.start_position(),
    };
    parts(language, text, &[range], None)
}

/// These parts of the text, if they parse without the rest. Positions stay those of the whole text.
pub(crate) fn parts(
    language: Language,
    text: &str,
    parts: &[Range],
    earlier: Option<&Tree>,
) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_included_ranges(parts).ok()?;
    run(parser, language, text.as_bytes(), earlier, true)
        .ok()
        .filter(|tree| !tree.root_node().has_error())
}

fn tree(language: Language, text: &[u8]) -> Result<Tree, Unreadable> {
    run(Parser::new(), language, text, None, false)
}

fn run(
    mut parser: Parser,
    language: Language,
    text: &[u8],
    earlier: Option<&Tree>,
    give_up_on_error: bool,
) -> Result<Tree, Unreadable> {
    parser.set_language(&language.grammar()).expect("the grammars are built for this tree-sitter");
    let deadline = Instant::now() + TIME_LIMIT;
    let mut in_time = |state: &ParseState| match Instant::now() > deadline
        || give_up_on_error && state.has_error()
    {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    parser
        .parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), earlier, Some(options))
        .ok_or(Unreadable::TooSlow)
}
