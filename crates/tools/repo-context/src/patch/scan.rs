//! One pass over a file's text: what it has of the query, and what it defines. Nothing is parsed.

use adl_ecosystems::Class;

use super::query::Query;
use super::signals::{counted, distinct};
use super::terms::{Key, exact, words};

/// A longer line is data or minified code.
pub const LONGEST_LINE: usize = 400;
const PASSAGE_LINES: usize = 30;

#[rustfmt::skip]
const KINDS: [&[u8]; 12] = [
    b"class", b"const", b"def", b"enum", b"fn", b"func", b"function", b"interface", b"record",
    b"struct", b"trait", b"type",
];
#[rustfmt::skip]
const MODIFIERS: [&[u8]; 6] = [b"export", b"internal", b"private", b"protected", b"pub", b"public"];

pub struct File<'t> {
    pub path: &'t str,
    pub class: Class,
    pub words: usize,
    /// Each term with its count.
    pub counts: Vec<(usize, u32)>,
    pub phrases: Vec<usize>,
    /// The names that it defines, as they are spelled.
    pub names: Vec<Key>,
    /// The terms that are such a name.
    pub defined: Vec<usize>,
    /// The terms in each of those names.
    pub declarations: Vec<Vec<usize>>,
    /// Whatever its path says. Rust keeps tests beside the code, so its files never are.
    pub is_mostly_tests: bool,
    /// The terms of each line that holds several.
    pub rich_lines: Vec<Vec<usize>>,
    /// The terms of each run of lines.
    pub passages: Vec<Vec<usize>>,
}

impl<'t> File<'t> {
    pub fn scan(path: &'t str, class: Class, text: &[u8], query: &Query) -> Self {
        let (mut all, mut phrases, mut declared) = (vec![], vec![], vec![]);
        let (mut rich_lines, mut passages, mut words) = (vec![], vec![], 0);
        let lines = text.split(|&byte| byte == b'\n').filter(|line| line.len() <= LONGEST_LINE);
        for passage in lines.collect::<Vec<_>>().chunks(PASSAGE_LINES) {
            let start = all.len();
            for line in passage {
                let before = all.len();
                words += query.scan(line, &mut all, &mut phrases);
                declared.extend(declared_name(line));
                if all.len() > before + 1 {
                    rich_lines.push(distinct(all[before..].to_vec()));
                }
            }
            passages.push(distinct(all[start..].to_vec()));
        }
        let tests = declared.iter().filter(|name| name.starts_with(b"test_")).count();
        Self {
            declarations: declared.iter().map(|name| query.terms_in(name)).collect(),
            is_mostly_tests: 3 * tests > declared.len() && !path.ends_with(".rs"),
            path,
            class,
            words,
            counts: counted(all),
            phrases: distinct(phrases),
            names: distinct(declared.iter().map(|name| exact(name)).collect()),
            defined: distinct(declared.iter().filter_map(|name| query.whole(name)).collect()),
            rich_lines,
            passages,
        }
    }
}

/// The name that a line defines: the word after its kind, else the last before its parameters.
fn declared_name(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    let is_defining = |word: &[u8]| KINDS.contains(&word) || MODIFIERS.contains(&word);
    if !line.first()?.is_ascii_lowercase() || !words(line).take(2).any(is_defining) {
        return None;
    }
    // A Go method's name follows its receiver, and a Rust item's its `pub(crate)`.
    let inside = line.strip_prefix(b"func (").or(line.strip_prefix(b"pub("));
    let rest = inside.and_then(|rest| rest.splitn(2, |&byte| byte == b')').last());
    let head = rest.unwrap_or(line).split(|byte| b"(={:".contains(byte)).next()?;
    let mut after_kind = words(head).skip_while(|word| !KINDS.contains(word));
    after_kind.find(|word| !KINDS.contains(word)).or_else(|| words(head).last())
}

#[test]
fn a_declaration_gives_its_name() {
    let lines = [
        "    async def total(self):",
        "class total(Base):",
        "pub(crate) const fn total<T>(x: T) {",
        "func (c *Cart) total() int {",
        "  public static List<Item> total(int x) {",
        "export class total extends Base {",
    ];
    for line in lines {
        assert_eq!(declared_name(line.as_bytes()), Some(&b"total"[..]), "{line}");
    }
    assert_eq!(declared_name(b"    return total(x)"), None);
}
