//! What is known about one source file.

use std::collections::BTreeSet;

/// A run of lines, counted from 1, with both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lines {
    pub start: usize,
    pub end: usize,
}

impl Lines {
    pub fn contains(self, line: usize) -> bool {
        self.start <= line && line <= self.end
    }

    pub fn overlaps(self, other: Lines) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

/// Every list is in source order.
#[derive(Debug, Default)]
pub struct Outline {
    /// Everything defined outside a function body: top-level items and the members of types.
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    /// Names that the file exports without defining them; `*` stands for all of another module's.
    pub reexports: Vec<String>,
    pub tests: Vec<TestCase>,
    /// Rust's `#[cfg(test)]` items and `#[test]` functions, attributes included. They never overlap.
    pub inline_tests: Vec<Lines>,
    /// String literals that span lines.
    pub text_blocks: Vec<Lines>,
    /// The Go or Java package, or the C# namespaces, that the file declares.
    pub namespaces: Vec<String>,
    /// Lines of JavaScript `import` and `export` statements.
    pub esm_lines: Vec<usize>,
    /// Lines that use the `require` or `module.exports` which only CommonJS provides.
    pub commonjs_lines: Vec<usize>,
    pub errors: Vec<SyntaxError>,
    /// C#'s `#elif` and `#else` branches that hold code, which the grammar leaves as text.
    pub unparsed: Vec<Lines>,
}

impl Outline {
    pub fn exported(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(|definition| definition.exported)
    }

    pub fn top_level(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(|definition| definition.top_level)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Type,
    Value,
    /// A Rust `mod` or a TypeScript `namespace`.
    Module,
    /// A Rust `impl` block, named after its type.
    Impl,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    /// The type or module that it is a member of.
    pub owner: Option<String>,
    /// The name that a JavaScript module exports it under, when that is another one, such as `default`.
    pub alias: Option<String>,
    pub kind: Kind,
    /// Attributes and decorators included.
    pub lines: Lines,
    pub top_level: bool,
    pub exported: bool,
    /// The declaration up to its body, on one line.
    pub signature: String,
    pub callable: Option<Callable>,
}

impl Definition {
    /// `Owner.name`, or the name alone.
    pub fn qualified_name(&self) -> String {
        self.owner
            .as_ref()
            .map_or_else(|| self.name.clone(), |owner| format!("{owner}.{}", self.name))
    }
}

/// What a caller depends on. Types are kept, without spaces, only where a compiler holds callers to them exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Callable {
    pub parameters: Vec<Parameter>,
    pub returns: String,
    /// Set only where `async` changes how the function is called.
    pub is_async: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    /// `{}` or `[]` for a destructured parameter.
    pub name: String,
    pub type_name: String,
    /// The properties that a destructured parameter takes apart; `...` stands for the rest.
    pub keys: Vec<String>,
    pub optional: bool,
    /// Takes any number of arguments.
    pub rest: bool,
    pub keyword_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportStyle {
    /// `import`, `use`, `using` or `export … from`.
    Statement,
    /// `require("x")` or `import("x")`.
    Call,
    /// Rust's `mod name;`.
    ModuleFile,
}

#[derive(Clone, Debug)]
pub struct Import {
    /// As written: `./util`, `..models`, `std::io`, `net/http`, `java.util.List`, `System.Text`.
    pub module: String,
    /// The names taken from it, where the statement lists any; `*` for all.
    pub names: Vec<String>,
    /// The whole statement.
    pub lines: Lines,
    pub style: ImportStyle,
    /// The code expects that it may be absent, or says itself where it is.
    pub guarded: bool,
}

#[derive(Clone, Debug, Default)]
pub struct TestCase {
    pub name: String,
    /// The innermost class, module or `describe` around it.
    pub suite: Option<String>,
    pub lines: Lines,
    /// Where it, or a suite around it, is marked as skipped, ignored or expected to fail.
    pub skipped: Option<usize>,
    /// Where it, or a suite around it, is marked as the only one to run.
    pub focused: Option<usize>,
    /// Runs once for each row of a table.
    pub parameterized: bool,
    /// The lines of its assertions, and of its calls to this file's functions that assert.
    pub assertions: Vec<Lines>,
    /// The other functions that it calls and this file does not define.
    pub calls: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub lines: Lines,
    /// Never quotes the source.
    pub message: String,
}
