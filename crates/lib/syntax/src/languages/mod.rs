//! One file for each language, or a folder once it has more parts, and the table of them.

mod csharp;
mod go;
mod java;
mod javascript;
mod python;
mod rust;
mod typescript;

pub use rust::RUST;

use crate::language::Language;

/// A program that uses this table links every grammar. One that names a language links its own.
pub static LANGUAGES: &[&Language] = &[
    &javascript::JAVASCRIPT,
    &typescript::TYPESCRIPT,
    &typescript::TSX,
    &python::PYTHON,
    &rust::RUST,
    &go::GO,
    &java::JAVA,
    &csharp::CSHARP,
];

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        LANGUAGES.iter().copied().find(|language| language.reads(path))
    }
}
