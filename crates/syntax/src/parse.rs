//! Bytes to a tree, within limits.

use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{InputEdit, Node, ParseOptions, ParseState, Parser, Point, Range, Tree};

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

/// Parses and does nothing else: the yardstick for benchmarks. True when the grammar accepts the whole file.
pub fn bare_parse(language: Language, source: &[u8]) -> bool {
    tree(language, source, None).is_ok_and(|tree| !tree.root_node().has_error())
}

pub(crate) struct Parsed<'a> {
    language: Language,
    text: Cow<'a, str>,
    tree: Tree,
}

impl<'a> Parsed<'a> {
    pub(crate) fn new(
        path: &str,
        source: &'a [u8],
        earlier: Option<&Parsed>,
    ) -> Result<Self, Unreadable> {
        let language = Language::of(path).ok_or(Unreadable::UnknownLanguage)?;
        let text = decode(source)?;
        if language.overflows_scanner(&text) {
            return Err(Unreadable::TooDeep);
        }
        // Recovery depends on what was reused, so only a clean result of an incremental parse is kept.
        if let Some(earlier) = earlier.filter(|earlier| !earlier.tree.root_node().has_error()) {
            let tree =
                tree(language, text.as_bytes(), Some(&earlier.edited_into(text.as_bytes())))?;
            if !tree.root_node().has_error() {
                return Ok(Self { language, text, tree });
            }
        }
        let as_written = Self { language, tree: tree(language, text.as_bytes(), None)?, text };
        if !as_written.tree.root_node().has_error() {
            return Ok(as_written);
        }
        let text = language.respell(&as_written.text);
        if text == as_written.text {
            return Ok(as_written);
        }
        let respelled =
            Self { language, tree: tree(language, text.as_bytes(), None)?, text: text.into() };
        let is_better = !respelled.tree.root_node().has_error()
            || respelled.broken_lines() < as_written.broken_lines();
        Ok(if is_better { respelled } else { as_written })
    }

    fn broken_lines(&self) -> usize {
        self.outline().errors.iter().map(|error| error.lines.end + 1 - error.lines.start).sum()
    }

    pub(crate) fn outline(&self) -> Outline {
        self.language.read(&self.text, self.tree.root_node())
    }

    /// This tree, told that everything between the common start and the common end has changed.
    fn edited_into(&self, new: &[u8]) -> Tree {
        let old = self.text.as_bytes();
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let tail = old[start..]
            .iter()
            .rev()
            .zip(new[start..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let (old_end, new_end) = (old.len() - tail, new.len() - tail);
        let mut tree = self.tree.clone();
        tree.edit(&InputEdit {
            start_byte: start,
            old_end_byte: old_end,
            new_end_byte: new_end,
            start_position: end_of(&old[..start]),
            old_end_position: end_of(&old[..old_end]),
            new_end_position: end_of(&new[..new_end]),
        });
        tree
    }
}

fn end_of(text: &[u8]) -> Point {
    let line_start = memchr::memrchr(b'\n', text).map_or(0, |newline| newline + 1);
    Point { row: memchr::memchr_iter(b'\n', text).count(), column: text.len() - line_start }
}

/// The text between two brackets, if it parses as a file would. Positions stay those of the whole text.
pub(crate) fn inside(language: Language, text: &str, open: Node, close: Node) -> Option<Tree> {
    let mut parser = Parser::new();
    let range = Range {
        start_byte: open.end_byte(),
        end_byte: close.start_byte(),
        start_point: open.end_position(),
        end_point: close.start_position(),
    };
    parser.set_included_ranges(&[range]).ok()?;
    run(parser, language, text.as_bytes(), None, true)
        .ok()
        .filter(|tree| !tree.root_node().has_error())
}

fn tree(language: Language, text: &[u8], earlier: Option<&Tree>) -> Result<Tree, Unreadable> {
    run(Parser::new(), language, text, earlier, false)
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
