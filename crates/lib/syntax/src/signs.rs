//! Patterns over tokens, by which a language names what a check should not find in a patch.

use std::sync::OnceLock;

use bstr::ByteSlice;
use regex::bytes::{Captures, Regex, RegexBuilder};

use crate::outline::Lines;
use crate::tokens::{Token, TokenKind};

/// How far from a match, in bytes of code, its companion may stand.
const NEAR_BYTES: usize = 200;

/// A pattern for the start of a comment, or for code as [`Code`] spells it. The first group that
/// takes part in a match names what was found, and with none the whole match does.
pub struct Sign {
    pattern: &'static str,
    is_comment: bool,
    /// What has to stand near it.
    companion: &'static str,
    compiled: OnceLock<[Regex; 2]>,
}

pub(crate) const fn code(pattern: &'static str) -> Sign {
    code_near(pattern, "")
}

pub(crate) const fn code_near(pattern: &'static str, companion: &'static str) -> Sign {
    Sign { pattern, is_comment: false, companion, compiled: OnceLock::new() }
}

pub(crate) const fn comment(pattern: &'static str) -> Sign {
    Sign { pattern, is_comment: true, companion: "", compiled: OnceLock::new() }
}

/// The comments with which tools for many languages are silenced.
pub static COMMON_SUPPRESSIONS: [Sign; 1] = [comment(
    r"NOSONAR|nosemgrep|nosec\b|noinspection \w+|NOLINT\w*|[LG]COVR?_EXCL_(?:LINE|START)|(?:rubocop|standard):(?:disable|todo)[ \w/,]*|:nocov:|shellcheck disable=[\w,]+|phpcs:(?:ignore|disable)|@phpstan-ignore|@psalm-suppress|@codeCoverageIgnore|swiftlint:disable[ :\w]*",
)];

/// The variables that `adl` sets for a check.
pub(crate) const OWN_VARIABLES: &str = r"\b(ADL_)";

#[derive(Clone, Debug)]
pub struct Sighting {
    pub name: String,
    pub lines: Lines,
}

/// Tokens on one line, so that no formatting matters: a space stands only between two words, every
/// string is in double quotes, and one that holds a space is prose and is left empty.
pub struct Code<'t> {
    tokens: &'t [Token],
    text: String,
    /// Where each token starts in `text`.
    starts: Vec<usize>,
}

impl<'t> Code<'t> {
    pub fn new(tokens: &'t [Token]) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for token in tokens {
            let is_word = matches!(token.kind, TokenKind::Word | TokenKind::Number);
            if is_word && text.ends_with(crate::is_word_character) {
                text.push(' ');
            }
            starts.push(text.len());
            match token.kind {
                TokenKind::Comment => {}
                TokenKind::Text if token.text.contains([' ', '\n', '"']) => text += "\"\"",
                TokenKind::Text => text.extend(["\"", &token.text, "\""]),
                _ => text += &token.text,
            }
        }
        Self { tokens, text, starts }
    }

    fn lines_at(&self, byte: usize) -> Lines {
        self.tokens[self.starts.partition_point(|&start| start <= byte).saturating_sub(1)].lines
    }
}

impl Sign {
    fn regexes(&self) -> &[Regex; 2] {
        self.compiled.get_or_init(|| {
            let pattern = match self.is_comment {
                // A doc comment has a third slash, and so is never a directive.
                true => format!(r"(?:^//|^/\*+|#)\s*({})", self.pattern),
                false => self.pattern.to_owned(),
            };
            // Unicode's classes would take longer to compile than a patch takes to check.
            let compile = |pattern| RegexBuilder::new(pattern).unicode(false).build();
            [&pattern, self.companion].map(|it| compile(it).expect("signs are valid patterns"))
        })
    }

    /// For a comment that was found without a grammar.
    pub fn in_comment(&self, comment: &str) -> Option<String> {
        let found = self.regexes()[0].captures(comment.as_bytes()).filter(|_| self.is_comment)?;
        Some(found.get(1)?.as_bytes().to_str_lossy().trim().to_owned())
    }

    pub fn find(&self, code: &Code) -> Vec<Sighting> {
        if self.is_comment {
            let comments = code.tokens.iter().filter(|token| token.kind == TokenKind::Comment);
            let sighting =
                |it: &Token| Some(Sighting { name: self.in_comment(&it.text)?, lines: it.lines });
            return comments.filter_map(sighting).collect();
        }
        let ([pattern, companion], text) = (self.regexes(), code.text.as_bytes());
        let sighting = |found: Captures| {
            let whole = found.get_match();
            let name = found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .unwrap_or(whole)
                .as_bytes()
                .as_bstr()
                .to_string();
            let from = whole.start().saturating_sub(NEAR_BYTES);
            let around = &text[from..text.len().min(whole.end() + NEAR_BYTES)];
            let (first, last) = (code.lines_at(whole.start()), code.lines_at(whole.end() - 1));
            let lines = Lines { start: first.start, end: last.end };
            companion.is_match(around).then_some(Sighting { name, lines })
        };
        pattern.captures_iter(text).filter_map(sighting).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_sign_compiles_and_needs_some_text() {
        let of_languages =
            crate::LANGUAGES.iter().flat_map(|it| it.suppressions.iter().chain(it.test_probes));
        for sign in of_languages.chain(&super::COMMON_SUPPRESSIONS) {
            assert!(!sign.regexes()[0].is_match(b""), "{}", sign.pattern);
        }
    }
}
