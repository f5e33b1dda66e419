//! A source text as its tokens, for questions that code, strings and comments answer differently.

use std::ops::Range;

use tree_sitter::Node;

use crate::outline::Lines;
use crate::reader::{children, lines};
use crate::words::is_word_character;

/// The grammars' names for literal text.
#[rustfmt::skip]
const TEXTS: [&str; 13] = [
    "string", "string_literal", "raw_string_literal", "interpreted_string_literal", "verbatim_string_literal",
    "char_literal", "character_literal", "rune_literal", "template_string", "regex", "jsx_text", "string_content",
    "string_fragment",
];
const INTERPOLATIONS: [&str; 2] = ["interpolation", "template_substitution"];
/// Their names for a case of a switch and for an entry of a table, whose first part is the key.
#[rustfmt::skip]
const ENTRIES: [&str; 10] = [
    "match_arm", "case_clause", "switch_case", "expression_case", "switch_rule", "switch_block_statement_group",
    "switch_section", "switch_expression_arm", "pair", "keyed_element",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Comment,
    /// A string or a character, without its quotes.
    Text,
    Number,
    /// A name or a keyword.
    Word,
    Mark,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: String,
    pub lines: Lines,
    start_byte: usize,
}

/// An `if`, a case of a switch or an entry of a table.
pub struct Choice {
    /// The bytes of the condition or the key.
    pub key: Range<usize>,
    /// The bytes of what is chosen.
    pub result: Range<usize>,
}

#[derive(Default)]
pub struct Tokens {
    pub all: Vec<Token>,
    pub choices: Vec<Choice>,
}

impl Tokens {
    pub(crate) fn read(source: &str, root: Node) -> Self {
        let mut tokens = Self::default();
        let mut cursor = root.walk();
        loop {
            let node = cursor.node();
            if let Some(token) = token(source, node) {
                tokens.all.push(token);
            } else if cursor.goto_first_child() {
                tokens.choices.extend(choice(node));
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return tokens;
                }
            }
        }
    }

    pub fn in_bytes(&self, bytes: &Range<usize>) -> &[Token] {
        let before = |byte: usize| self.all.partition_point(|token| token.start_byte < byte);
        self.all.get(before(bytes.start)..before(bytes.end)).unwrap_or_default()
    }

    pub fn on_lines(&self, lines: Lines) -> &[Token] {
        let before = |line: usize| self.all.partition_point(|token| token.lines.start < line);
        self.all.get(before(lines.start)..before(lines.end + 1)).unwrap_or_default()
    }
}

fn token(source: &str, node: Node) -> Option<Token> {
    let text = source.get(node.byte_range()).filter(|text| !text.is_empty())?;
    let holds_code = || children(node).any(|child| INTERPOLATIONS.contains(&child.kind()));
    let (kind, text) = match node.kind() {
        kind if node.is_named() && kind.ends_with("comment") => (TokenKind::Comment, text),
        kind if node.is_named() && TEXTS.contains(&kind) && !holds_code() => {
            (TokenKind::Text, unquoted(text))
        }
        _ if node.child_count() > 0 => return None,
        _ if text.starts_with(|c: char| c.is_ascii_digit()) => (TokenKind::Number, text),
        _ if text.starts_with(is_word_character) => (TokenKind::Word, text),
        _ => (TokenKind::Mark, text),
    };
    Some(Token { kind, text: text.into(), lines: lines(node), start_byte: node.start_byte() })
}

/// Also without a prefix such as `r#` or `b`.
fn unquoted(text: &str) -> &str {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let closed = text.trim_end_matches('#');
    match closed.find(QUOTES).filter(|_| closed.ends_with(QUOTES)) {
        Some(start) => closed[start..].trim_matches(QUOTES),
        None => text,
    }
}

fn choice(node: Node) -> Option<Choice> {
    let field = |name| node.child_by_field_name(name).map(|child| child.byte_range());
    if let (Some(key), Some(result)) = (field("condition"), field("consequence")) {
        return Some(Choice { key, result });
    }
    match node.kind() {
        // Python's `result if key else other` names none of its parts.
        "conditional_expression" => {
            let mut parts = children(node).map(|part| part.byte_range());
            Some(Choice { result: parts.next()?, key: parts.next()? })
        }
        kind if ENTRIES.contains(&kind) => {
            let key = children(node).next()?.byte_range();
            let guard_end = field("guard").map_or(key.end, |guard| guard.end);
            Some(Choice { key: key.start..guard_end, result: guard_end..node.end_byte() })
        }
        _ => None,
    }
}
