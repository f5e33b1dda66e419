//! Tests that live in source files: Rust's test items, other cases, and examples in documentation.

use std::collections::HashMap;
use std::ops::Range;

use adl_syntax::Outline;

/// A source file's lines, and the tests among them.
pub(crate) struct SourceFile<'a> {
    lines: Vec<&'a str>,
    parts: Vec<TestPart>,
}

struct TestPart {
    /// What tells it from the others in every version: a declaration's start, and its count.
    key: (String, usize),
    lines: Range<usize>,
    /// It can be taken out, and leave the file valid.
    is_item: bool,
    /// It can also stand anywhere in the file.
    is_top_item: bool,
}

impl<'a> SourceFile<'a> {
    pub fn of(text: &'a str, outline: &Outline) -> Self {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let range = |span: &adl_syntax::Lines| span.start - 1..span.end.min(lines.len());
        let items: Vec<_> = outline.inline_tests.iter().map(range).collect();
        let blocks = outline.text_blocks.iter().map(range);
        let docstrings = blocks.filter(|block| is_docstring_with_example(&lines[block.clone()]));
        let docstrings = docstrings.map(|block| {
            let mut above = lines[..block.start].iter().rev().map(|line| line.trim_start());
            let starts = ["def ", "async def ", "class "];
            let owner = above.find(|line| starts.iter().any(|start| line.starts_with(start)));
            (format!("doc {}", opening(owner.unwrap_or_default())), block)
        });
        let comments = doc_comments_with_examples(&lines).into_iter().map(|block| {
            let is_inner = lines[block.start].trim_start().starts_with("//!");
            let owner = if is_inner { "" } else { declaration(&lines[block.end..]) };
            (format!("doc {owner}"), block)
        });
        let is_free =
            |(_, block): &(_, Range<usize>)| !items.iter().any(|item| item.contains(&block.start));
        // A function of the product may well be named like a test.
        let cases =
            outline.tests.iter().filter(|it| it.suite.is_some() || !it.assertions.is_empty());
        let cases = cases.map(|it| (format!("{:?} {}", it.suite, it.name), range(&it.lines)));
        let examples = docstrings.chain(comments).chain(cases).filter(is_free);
        let named =
            items.iter().map(|item| (declaration(&lines[item.clone()]).into(), item.clone()));
        let mut found: Vec<(String, Range<usize>)> = named.chain(examples).collect();
        found.sort_by_key(|(_, lines)| lines.start);
        found.dedup_by(|(_, later), (_, earlier)| later.start < earlier.end);
        let mut counts: HashMap<String, usize> = HashMap::new();
        let part = |(name, range): (String, Range<usize>)| {
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            let is_top_item = items.contains(&range) && lines[range.start].starts_with('#');
            TestPart {
                key: (name, *count),
                is_item: items.contains(&range),
                lines: range,
                is_top_item,
            }
        };
        let parts = found.into_iter().map(part).collect();
        Self { lines, parts }
    }

    /// Whether this line, counted from 0, belongs to a test.
    pub fn is_test(&self, line: usize) -> bool {
        let before = self.parts.partition_point(|part| part.lines.start <= line);
        self.parts[..before].last().is_some_and(|part| part.lines.contains(&line))
    }

    /// This code with the other version's tests. They take the places of its own, so that a check
    /// of the formatting still passes. Of those that only this version has, the items go.
    pub fn with_tests_of(&self, other: &Self) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for part in &self.parts {
            text += &self.lines[done..part.lines.start].concat();
            done = part.lines.end;
            match other.parts.iter().find(|theirs| theirs.key == part.key) {
                Some(theirs) => text += &other.text(theirs),
                None if !part.is_item => text += &self.text(part),
                None if text.ends_with("\n\n") => _ = text.pop(),
                None => {}
            }
        }
        text += &self.lines[done..].concat();
        let is_missing = |theirs: &&TestPart| self.parts.iter().all(|part| part.key != theirs.key);
        for theirs in other.parts.iter().filter(is_missing).filter(|theirs| theirs.is_top_item) {
            text = format!("{}\n\n{}", text.trim_end(), other.text(theirs));
        }
        text
    }

    fn text(&self, part: &TestPart) -> String {
        self.lines[part.lines.clone()].concat()
    }
}

fn is_docstring_with_example(block: &[&str]) -> bool {
    let start = block.first().map(|line| line.trim_start().trim_start_matches(['r', 'u']));
    start.is_some_and(|start| start.starts_with("\"\"\"") || start.starts_with("'''"))
        && block.iter().any(|line| line.trim_start().starts_with(">>>"))
}

fn doc_comments_with_examples(lines: &[&str]) -> Vec<Range<usize>> {
    let is_doc = |line: &str| ["///", "//!"].iter().any(|it| line.trim_start().starts_with(it));
    let (mut blocks, mut start) = (Vec::new(), 0);
    for run in lines.chunk_by(|one, next| is_doc(one) == is_doc(next)) {
        if is_doc(run[0]) && run.iter().any(|line| line.contains("```")) {
            blocks.push(start..start + run.len());
        }
        start += run.len();
    }
    blocks
}

/// The start of the first line that is no attribute or comment.
fn declaration<'a>(lines: &[&'a str]) -> &'a str {
    let code = lines.iter().map(|line| match line.trim_start().starts_with("#[") {
        true => line.split_once("] ").map_or("", |(_, rest)| rest),
        false => line.trim_start(),
    });
    opening(code.into_iter().find(|line| line.starts_with(char::is_alphabetic)).unwrap_or(""))
}

fn opening(line: &str) -> &str {
    let line = line.trim_start_matches("pub(crate) ").trim_start_matches("pub ");
    line.split(['(', '{', '<', ':', ';', '=']).next().unwrap_or_default().trim()
}

#[cfg(test)]
mod tests {
    use super::SourceFile;

    fn graft(path: &str, code: &str, tests: &str) -> String {
        let outline = |text: &str| adl_syntax::outline(path, text.as_bytes()).unwrap();
        SourceFile::of(code, &outline(code)).with_tests_of(&SourceFile::of(tests, &outline(tests)))
    }

    #[test]
    fn nested_tests_and_examples_go_back_to_their_old_form() {
        let file = |code: u8, test: u8| {
            format!(
                "/// ```\n/// assert_eq!(f(), {test});\n/// ```\npub fn f() -> u8 {{ {code} }}\n\
                 mod a {{\n    #[cfg(test)]\n    mod tests {{\n        #[test]\n        \
                 fn t() {{ assert_eq!(f(), {test}); }}\n    }}\n}}\n"
            )
        };
        assert_eq!(graft("a.rs", &file(1, 1), &file(2, 2)), file(1, 2));
        let file = |code: u8, test: u8| {
            format!(
                "def f():\n    \"\"\"\n    >>> f()\n    {test}\n    \"\"\"\n    return {code}\n"
            )
        };
        assert_eq!(graft("a.py", &file(1, 1), &file(2, 2)), file(1, 2));
    }

    #[test]
    fn a_test_module_comes_and_goes_with_its_blank_line() {
        let (bare, tested) = ("fn f() {}\n", "fn f() {}\n\n#[cfg(test)]\nmod tests;\n");
        assert_eq!(graft("a.rs", bare, tested), tested);
        assert_eq!(graft("a.rs", tested, bare), bare);
    }
}
