//! Facts about source files, from tree-sitter trees: definitions, imports, test cases and syntax errors.
//!
//! A tree is walked once, without recursion, and what is kept of each node is bounded, so time and memory
//! follow the size of the file however it is nested.

mod data;
pub mod imports;
mod language;
mod languages;
mod outline;
mod parse;
mod reader;
mod signs;
mod tokens;
mod words;

pub use data::DataFormat;
pub use language::{Language, ModuleSystem};
pub use languages::{LANGUAGES, RUST};
pub use outline::*;
pub use parse::Unreadable;
pub use signs::{COMMON_SUPPRESSIONS, Code, Sighting, Sign};
pub use tokens::{Choice, Token, TokenKind, Tokens};
pub use words::{is_word_character, words};

/// The facts about one source file, in whichever language its path says.
pub fn outline(path: &str, source: &[u8]) -> Result<Outline, Unreadable> {
    Language::of(path).ok_or(Unreadable::UnknownLanguage)?.outline(source)
}

/// Where a source, JSON, YAML or TOML file fails to parse; empty when it parses.
pub fn syntax_errors(path: &str, source: &[u8]) -> Result<Vec<SyntaxError>, Unreadable> {
    match DataFormat::of(path) {
        Some(format) => Ok(format.first_error(source)?.into_iter().collect()),
        None => Ok(outline(path, source)?.errors),
    }
}
