//! TypeScript's trees are read as JavaScript's are; only its grammar's gaps differ.

use super::javascript::{self, JAVASCRIPT};
use crate::language::{Gap, Language, gap};

pub static TYPESCRIPT: Language = Language {
    name: "TypeScript",
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    gaps: &[&javascript::GAPS, &GAPS],
    excuse: |_| None,
    ..JAVASCRIPT
};

pub static TSX: Language = Language {
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..TYPESCRIPT
};

static GAPS: [Gap; 7] = [
    // A generic function type as the first type argument.
    gap(r"(?-u)<<((?:const )?[A-Z]\w*(?:>|, | extends ))", "< <$1"),
    gap(r"(?-u)\bexport type \*", "export *"),
    // Variance annotations on type parameters.
    gap(r"(?-u)([<,]\s*)(?:in out|in|out) ([A-Z]\w*)", "$1$2"),
    // Import types inside other types.
    gap(r#"(?-u:\b)typeof import\(['"][^'"\n]*['"]\)"#, "typeof imported"),
    gap(r#"(?-u:\b)import\(['"][^'"\n]*['"]\)\.([A-Z])"#, "imported.$1"),
    // Generic call signatures with no semicolon between them.
    gap(
        r"(?m)^([ \t]+)<([ \t]*\r?\n|(?:const )?[A-Z][A-Za-z0-9]*(?: extends | = |, |>\())",
        "${1}call<$2",
    ),
    // Properties named after keywords.
    gap(r"(?m)^([ \t]*)(abstract|accessor|unique)(\??:)", "${1}_$2$3"),
];
