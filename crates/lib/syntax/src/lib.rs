//! Facts about source files, from tree-sitter trees: definitions, imports, test cases and syntax errors.
//!
//! A tree is walked once, without recursion, and what is kept of each node is bounded, so time and memory
//! follow the size of the file however it is nested.

mod change;
mod data;
mod folds;
mod languages;
mod outline;
mod parse;
mod reader;

pub use change::{Wanted, outline_change};
pub use data::{DataFormat, relax_json};
pub use languages::Language;
pub use outline::{
    Callable, Definition, Import, ImportStyle, Kind, Lines, Outline, Parameter, SyntaxError,
    TestCase,
};
pub use parse::{MAX_SOURCE_BYTES, Unreadable, bare_parse};

/// The facts about one source file. The parts that parse are read even when others do not.
pub fn outline(path: &str, source: &[u8]) -> Result<Outline, Unreadable> {
    Ok(parse::Parsed::new(path, source)?.outline())
}

/// Where a source, JSON, YAML or TOML file fails to parse; empty when it parses.
pub fn syntax_errors(path: &str, source: &[u8]) -> Result<Vec<SyntaxError>, Unreadable> {
    match DataFormat::of(path) {
        Some(format) => Ok(format.first_error(source)?.into_iter().collect()),
        None => Ok(outline(path, source)?.errors),
    }
}
