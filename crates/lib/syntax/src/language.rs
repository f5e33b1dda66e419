//! What describes a language. [`Language::new`] takes what syntax errors, definitions and tests
//! need, and every other part has a default.

use std::sync::OnceLock;

use adl_text::paths::extension_of;
use regex::Regex;
use tree_sitter::Node;

use crate::imports::Resolver;
use crate::outline::Outline;
use crate::parse::{self, Grammar, Unreadable};
use crate::reader::Reader;
use crate::signs::Sign;
use crate::tokens::Tokens;

type Words = &'static [&'static str];

pub struct Language {
    pub name: &'static str,
    pub extensions: Words,
    pub(crate) grammar: Grammar,
    /// Tells the reader of the definitions, imports and tests in a tree.
    pub(crate) read: fn(&mut Reader, Node),
    pub(crate) gaps: &'static [&'static [Gap]],
    /// Whether the grammar's scanner would abort the process on this text.
    pub(crate) is_too_deep: fn(&str) -> bool,
    /// Why this source may be right although the grammar rejects it.
    pub excuse: fn(&[u8]) -> Option<&'static str>,
    /// How a line that is only a comment starts.
    pub comments: Words,
    /// Whether neither indentation nor the spaces between tokens mean anything.
    pub is_free_form: bool,

    /// Whether a runner looks for cases in this file, given whether it is classed as a test.
    pub holds_cases: fn(&str, bool) -> bool,
    /// Whether this line of a source file marks a test inside it.
    pub marks_inline_test: fn(&[u8]) -> bool,
    /// The line below which, by custom, a source file holds only tests.
    pub inline_tests_opening: Option<&'static str>,
    /// Folders among the tests whose code is often wrong on purpose, without a plural's `s`.
    pub sample_folders: Words,
    /// What silences a linter, a type checker, the compiler or a measure of coverage.
    pub suppressions: &'static [Sign],
    /// How source finds out that it is under test, or reaches into the test framework.
    pub test_probes: &'static [Sign],
    /// Modules that a test run loads, and that a file of the same name in the project would replace.
    pub test_modules: Words,

    /// Folders of programs, which nothing imports.
    pub program_folders: Words,
    /// Whether callers can depend on a parameter's name.
    pub parameter_names_matter: bool,
    /// Whether functions of one name are overloads, of which any may take a call.
    pub has_overloads: bool,
    /// Whether a function can move between the files of a folder and keep its callers.
    pub shares_folder: bool,
    /// Whether other code imports the folder, and never the file.
    pub imported_by_folder: bool,
    /// What stands before a member's name where its own type uses it.
    pub own_receivers: Words,
    /// The name of an export that callers know by its file's name.
    pub default_export: Option<&'static str>,

    /// How an import statement starts.
    pub(crate) import_openings: Words,
    /// Whether a line that starts otherwise may still be part of an import.
    pub may_import: fn(&[u8]) -> bool,
    /// Without one, imports are not checked.
    pub resolver: Option<&'static Resolver>,
    /// The module system that a lower-case extension binds a file to.
    pub module_system: fn(&str) -> Option<ModuleSystem>,
}

#[derive(Clone, Copy)]
pub enum ModuleSystem {
    Es,
    CommonJs,
    /// Whichever the file or its manifest has chosen.
    Either,
}

impl Language {
    pub(crate) const fn new(
        name: &'static str,
        extensions: Words,
        grammar: Grammar,
        read: fn(&mut Reader, Node),
    ) -> Self {
        Self {
            name,
            extensions,
            grammar,
            read,
            gaps: &[],
            is_too_deep: |_| false,
            excuse: |_| None,
            comments: &["//", "/*", "* ", "*/"],
            is_free_form: false,
            holds_cases: |_, is_test| is_test,
            marks_inline_test: |_| false,
            inline_tests_opening: None,
            sample_folders: &["resource"],
            suppressions: &[],
            test_probes: &[],
            test_modules: &[],
            program_folders: &["examples", "benches", "benchmarks"],
            parameter_names_matter: true,
            has_overloads: true,
            shares_folder: false,
            imported_by_folder: false,
            own_receivers: &["self.", "this.", "Self::"],
            default_export: None,
            import_openings: &["import "],
            may_import: |_| false,
            resolver: None,
            module_system: |_| None,
        }
    }

    pub fn reads(&self, path: &str) -> bool {
        let extension = extension_of(path);
        self.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
    }

    pub fn opens_import(&self, line: &[u8]) -> bool {
        self.import_openings.iter().any(|opening| line.starts_with(opening.as_bytes()))
    }

    /// The facts about one source file. The parts that parse are read even when others do not.
    pub fn outline(&self, source: &[u8]) -> Result<Outline, Unreadable> {
        let text = parse::decode(source)?;
        if (self.is_too_deep)(&text) {
            return Err(Unreadable::TooDeep);
        }
        let as_written = self.read_text(&text)?;
        if as_written.errors.is_empty() {
            return Ok(as_written);
        }
        let respelled = self.respell(&text);
        if respelled == text {
            return Ok(as_written);
        }
        let respelled = self.read_text(&respelled)?;
        let broken_lines = |outline: &Outline| -> usize {
            outline.errors.iter().map(|error| error.lines.end + 1 - error.lines.start).sum()
        };
        Ok(if broken_lines(&respelled) < broken_lines(&as_written) {
            respelled
        } else {
            as_written
        })
    }

    /// The tokens of a file, or of a piece of one.
    pub fn tokens(&self, source: &[u8]) -> Result<Tokens, Unreadable> {
        let text = parse::decode(source)?;
        if (self.is_too_deep)(&text) {
            return Err(Unreadable::TooDeep);
        }
        Ok(Tokens::read(&text, parse::tree(self.grammar, &text, None)?.root_node()))
    }

    fn read_text(&self, text: &str) -> Result<Outline, Unreadable> {
        let tree = parse::tree(self.grammar, text, None)?;
        let mut reader = Reader::new(text);
        (self.read)(&mut reader, tree.root_node());
        Ok(reader.finish(tree.root_node()))
    }

    /// The text with valid syntax that the grammar lacks put in ways that it has. Every line keeps its number.
    fn respell(&self, text: &str) -> String {
        self.gaps.iter().copied().flatten().fold(text.to_owned(), |text, gap| {
            let compile = || Regex::new(gap.pattern).expect("gap patterns are valid");
            gap.compiled.get_or_init(compile).replace_all(&text, gap.replacement).into_owned()
        })
    }
}

/// Valid syntax that a grammar rejects, and a replacement that it accepts.
pub(crate) struct Gap {
    pattern: &'static str,
    replacement: &'static str,
    compiled: OnceLock<Regex>,
}

pub(crate) const fn gap(pattern: &'static str, replacement: &'static str) -> Gap {
    Gap { pattern, replacement, compiled: OnceLock::new() }
}
