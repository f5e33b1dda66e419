//! One file for each language: its grammar, how to read its trees, and the syntax that its grammar lags behind.

mod csharp;
mod go;
mod java;
mod javascript;
mod python;
mod rust;
mod typescript;

use std::sync::OnceLock;

use regex::Regex;
use tree_sitter::Node;

use crate::reader::{Reader, Reading, Signs};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Language {
    JavaScript,
    TypeScript,
    Tsx,
    Python,
    Rust,
    Go,
    Java,
    CSharp,
}

impl Language {
    pub const ALL: [Self; 8] = [
        Self::JavaScript,
        Self::TypeScript,
        Self::Tsx,
        Self::Python,
        Self::Rust,
        Self::Go,
        Self::Java,
        Self::CSharp,
    ];

    pub fn of(path: &str) -> Option<Self> {
        let extension = path.rsplit_once('.')?.1;
        Self::ALL.into_iter().find(|language| {
            language.extensions().iter().any(|known| known.eq_ignore_ascii_case(extension))
        })
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::JavaScript => &["js", "mjs", "cjs", "jsx"],
            Self::TypeScript => &["ts", "mts", "cts"],
            Self::Tsx => &["tsx"],
            Self::Python => &["py", "pyi"],
            Self::Rust => &["rs"],
            Self::Go => &["go"],
            Self::Java => &["java"],
            Self::CSharp => &["cs"],
        }
    }

    /// JavaScript or TypeScript, with or without JSX.
    pub fn is_ecmascript(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }

    pub(crate) fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
        }
        .into()
    }

    pub(crate) fn signs(self) -> &'static Signs {
        match self {
            Self::JavaScript | Self::TypeScript | Self::Tsx => &javascript::SIGNS,
            Self::Python => &python::SIGNS,
            Self::Rust => &rust::SIGNS,
            Self::Go => &go::SIGNS,
            Self::Java => &java::SIGNS,
            Self::CSharp => &csharp::SIGNS,
        }
    }

    pub(crate) fn read<'s>(
        self,
        source: &'s str,
        root: Node,
        landmarks: &'s [usize],
    ) -> Reading<'s> {
        let mut reader = Reader::new(source, self.signs(), landmarks);
        match self {
            Self::JavaScript | Self::TypeScript | Self::Tsx => javascript::read(&mut reader, root),
            Self::Python => python::read(&mut reader, root),
            Self::Rust => rust::read(&mut reader, root),
            Self::Go => go::read(&mut reader, root),
            Self::Java => java::read(&mut reader, root),
            Self::CSharp => csharp::read(&mut reader, root),
        }
        reader.finish(root)
    }

    /// Whether the grammar's scanner would abort the process on this text.
    pub(crate) fn overflows_scanner(self, text: &str) -> bool {
        self == Self::Python && python::has_too_many_indents(text)
    }

    /// The text with valid syntax that the grammar lacks put in ways that it has. Every line keeps its number.
    pub(crate) fn respell(self, text: &str) -> String {
        match self {
            Self::JavaScript => respell(text, &javascript::GAPS),
            Self::TypeScript | Self::Tsx => {
                respell(&respell(text, &javascript::GAPS), &typescript::GAPS)
            }
            Self::Python => respell(text, &python::GAPS),
            Self::Rust => respell(text, &rust::GAPS),
            Self::Go => respell(text, &go::GAPS),
            Self::Java => respell(text, &java::GAPS),
            Self::CSharp => respell(text, &csharp::GAPS),
        }
    }
}

/// Valid syntax that a grammar rejects, and a replacement that it accepts.
struct Gap {
    pattern: &'static str,
    replacement: &'static str,
    compiled: OnceLock<Regex>,
}

const fn gap(pattern: &'static str, replacement: &'static str) -> Gap {
    Gap { pattern, replacement, compiled: OnceLock::new() }
}

fn respell(text: &str, gaps: &[Gap]) -> String {
    gaps.iter().fold(text.to_owned(), |text, gap| {
        let pattern =
            gap.compiled.get_or_init(|| Regex::new(gap.pattern).expect("gap patterns are valid"));
        pattern.replace_all(&text, gap.replacement).into_owned()
    })
}
