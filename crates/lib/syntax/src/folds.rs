//! Guesses, from indentation alone, which function bodies and comments a change leaves alone.

use std::ops::Range;

use memchr::memmem;

use crate::{Language, Wanted};

/// A shorter body is parsed sooner than it is stepped over.
const SHORTEST_BYTES: usize = 60;
/// The lexer searches the parts of a text one by one, so only the longest bodies are left out.
const MOST: usize = 256;
/// An odd number of one of these means that a string runs out of the body.
const QUOTES: [&str; 3] = ["`", "\"\"\"", "'''"];
#[rustfmt::skip]
const TYPE_WORDS: [&str; 10] = [
    "class", "struct", "enum", "record", "interface", "impl", "trait", "mod", "namespace", "union",
];
/// At the left margin these open blocks that are in no function.
const CONTROL_WORDS: [&str; 6] = ["if", "else", "for", "while", "switch", "catch"];
const PYTHON_CLAUSES: [&str; 4] = ["else", "elif", "except", "finally"];

/// A text with the place at which each line starts, and one more for its end.
pub(crate) struct Rows<'t> {
    pub text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Rows<'t> {
    pub fn of(text: &'t str) -> Self {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        let starts = std::iter::once(0).chain(after_newlines).chain([text.len()]).collect();
        Self { text, starts }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn start(&self, row: usize) -> usize {
        self.starts[row.min(self.count())]
    }

    pub fn text_of(&self, rows: Range<usize>) -> &'t str {
        &self.text[self.start(rows.start)..self.start(rows.end)]
    }

    /// The place of the row's last character that is not a space.
    pub fn last_mark(&self, row: usize) -> usize {
        (self.start(row) + self.text_of(row..row + 1).trim_ascii_end().len()).saturating_sub(1)
    }
}

/// Rows that need no parsing.
pub(crate) struct Fold {
    pub rows: Range<usize>,
    /// The row above ends with the `{` or `:` that opens a block, of which Python's keeps its last
    /// statement. Otherwise these are the inner lines of a comment.
    pub is_body: bool,
}

struct Open {
    row: usize,
    indent: usize,
    /// The indentation of its Python statements, and where the last so far starts.
    statement: Option<(usize, usize)>,
}

/// In order and apart. `is_untouched` is asked about a fold with the row on either side of it.
pub(crate) fn find(
    language: Language,
    rows: &Rows,
    wanted: Wanted,
    is_untouched: impl Fn(Range<usize>) -> bool,
) -> Vec<Fold> {
    let places = |sign: &str| memmem::find_iter(rows.text.as_bytes(), sign).collect::<Vec<_>>();
    let signs = if wanted == Wanted::Edits { &[] } else { language.signs().of_imports };
    let imports: Vec<_> = signs.iter().map(|sign| places(sign)).collect();
    let quotes = QUOTES.map(places);
    let is_python = language == Language::Python;
    let bodies = blocks(is_python, wanted.spares_members(language), rows)
        .into_iter()
        .map(|rows| Fold { rows, is_body: true });
    let comments = comments(is_python, rows).into_iter().map(|rows| Fold { rows, is_body: false });
    let mut folds: Vec<Fold> = bodies.chain(comments).collect();
    folds.retain(|Fold { rows: fold, is_body }| {
        let (start, end) = (rows.start(fold.start), rows.start(fold.end));
        let inside = |places: &Vec<usize>| {
            places.partition_point(|&at| at < end) - places.partition_point(|&at| at < start)
        };
        end - start >= SHORTEST_BYTES
            && is_untouched(fold.start - 1..fold.end + 1)
            && (!is_body || imports.iter().all(|places| inside(places) == 0))
            && quotes.iter().all(|places| inside(places) % 2 == 0)
    });
    folds.sort_unstable_by_key(|fold| fold.rows.start);
    folds.dedup_by(|inner, outer| inner.rows.start <= outer.rows.end);
    if folds.len() > MOST {
        folds.select_nth_unstable_by_key(MOST, |fold| std::cmp::Reverse(fold.rows.len()));
        folds.truncate(MOST);
        folds.sort_unstable_by_key(|fold| fold.rows.start);
    }
    // A reading that does not stand is paid for twice, which a small saving is not worth.
    let saved: usize = folds.iter().map(|fold| rows.text_of(fold.rows.clone()).len()).sum();
    if saved < rows.text.len() / 4 { Vec::new() } else { folds }
}

fn comments(is_python: bool, rows: &Rows) -> Vec<Range<usize>> {
    let (mut runs, mut first) = (Vec::new(), 0);
    for row in 0..rows.count() {
        let code = rows.text_of(row..row + 1).trim_ascii_start();
        if !code.starts_with(if is_python { "#" } else { "//" }) || code.contains('*') {
            runs.extend((row > first + 2).then(|| first + 1..row - 1));
            first = row + 1;
        }
    }
    runs
}

fn blocks(is_python: bool, of_types: bool, rows: &Rows) -> Vec<Range<usize>> {
    let (mut blocks, mut open, mut above) = (Vec::new(), Vec::<Open>::new(), "");
    let mut in_docstring = false;
    let python_fold = |block: Open| Some(block.row + 1..block.statement?.1);
    for row in 0..rows.count() {
        let line = rows.text_of(row..row + 1).trim_ascii_end();
        let code = line.trim_ascii_start();
        // The examples in a docstring look like blocks.
        let is_text = in_docstring;
        in_docstring ^= is_python && code.matches(QUOTES[1]).count() % 2 == 1;
        if is_text || code.is_empty() || is_python && code.starts_with('#') {
            continue;
        }
        let indent = line.len() - code.len();
        while let Some(block) = open.pop_if(|block| block.indent >= indent) {
            if is_python {
                blocks.extend(python_fold(block));
            } else if block.indent == indent && code.starts_with('}') {
                blocks.push(block.row + 1..row);
            }
        }
        if is_python
            && let Some(block) = open.last_mut()
            && block.statement.is_none_or(|(own, _)| own == indent && starts_statement(code, above))
        {
            block.statement = Some((indent, row));
        }
        let opens = match is_python {
            true => opens_suite(code, of_types, !open.is_empty()),
            false => opens_body(code, of_types, above, indent),
        };
        if opens {
            open.push(Open { row, indent, statement: None });
        }
        above = code;
    }
    blocks.extend(open.into_iter().filter_map(python_fold));
    blocks
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn starts_statement(code: &str, above: &str) -> bool {
    code.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && !above.starts_with('@')
        && words(code).next().is_some_and(|word| !PYTHON_CLAUSES.contains(&word))
}

fn opens_suite(code: &str, of_types: bool, is_nested: bool) -> bool {
    let starts = |openings: &[&str]| openings.iter().any(|opening| code.starts_with(opening));
    code.ends_with(':')
        && (starts(&["def ", "async def ", ") -> ", "):"])
            || of_types && starts(&["class "])
            || is_nested && starts(&["if ", "else:", "for ", "while ", "with ", "try:"]))
}

fn opens_body(code: &str, of_types: bool, above: &str, indent: usize) -> bool {
    let Some(header) = code.strip_suffix('{').map(str::trim_ascii_end) else { return false };
    let header = if header.is_empty() { above } else { header };
    // The title of a test may hold any word.
    let unquoted = header.split(['"', '\'', '`']).next().unwrap_or_default();
    let is_type = words(unquoted).any(|word| TYPE_WORDS.contains(&word));
    let opens_other = header.starts_with(['/', '*'])
        || header.ends_with(['(', '[', ',', '=', ':'])
        || indent == 0 && words(header).next().is_some_and(|word| CONTROL_WORDS.contains(&word));
    !opens_other && if is_type { of_types } else { header.contains(')') || header.ends_with("=>") }
}
