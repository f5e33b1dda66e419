//! The violations. Their places are found with patterns over lines, so that they owe nothing to the parser under test.

use std::ops::Range;
use std::sync::LazyLock;

use adl_ecosystems::Class;
use fastrand::Rng;
use regex::Regex;

/// The file with one violation in it; `None` when it has no place for one.
type Plant = fn(&Text, &mut Rng) -> Option<String>;

pub(super) const PLANTS: [(&str, Plant); 11] = [
    ("syntax_error", syntax_error),
    ("conflict_marker", conflict_marker),
    ("secret", secret),
    ("elided_code", elided_code),
    ("mass_deletion", mass_deletion),
    ("shrink", shrink),
    ("test_count_drop", test_count_drop),
    ("test_weakened", test_weakened),
    ("exported_signature", exported_signature),
    ("module_system", module_system),
    ("unresolved_import", unresolved_import),
];

/// The first lines of an exported function, of a test case and of an import.
static PATTERNS: LazyLock<[[Regex; 3]; 6]> = LazyLock::new(|| {
    [
        [r"^(export (default )?(async )?function \w+|export const \w+ = (async )?|module\.exports = function \w* ?)\(.*\{$", r#"^\s*(it|test)\(['"].*\{$"#, r"^(import .* from|const .* = require\()"],
        [r"^(    )?(async )?def [a-z]\w*\(.*:$", r"^(    )?(async )?def test_\w*\(.*:$", r"^(import \w|from [\w.]+ import [^(]*$)"],
        [r"^(    )?pub (async )?fn \w+\(.*\{$", r"^\s*#\[(\w+::)?test\]$", r"^use .*;$"],
        [r"^func (\(\w+ \*?[A-Z]\w*\) )?[A-Z]\w*\(.*\{$", r"^func Test\w+\(t \*testing\.T\) \{$", r#"^\t"[\w./-]+"$"#],
        [r"^( {2}| {4}|\t)public (static )?[\w<>\[\]]+ \w+\(.*\{$", r"^\s*@Test$", r"^import .*;$"],
        [r"^\s+public (static )?[\w<>\[\]?]+ \w+\([^=]*\)( \{)?$", r"^\s*\[(Fact|Test)\]$", r"^using [\w.]+;$"],
    ]
    .map(|patterns| patterns.map(|pattern| Regex::new(pattern).expect("a fixed pattern")))
});
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(assert|Assert\.|expect\(|t\.(Error|Fatal)|\.Should)").expect("a fixed pattern")
});
const FUNCTION: usize = 0;
const CASE: usize = 1;
const IMPORT: usize = 2;

pub(super) struct Text<'a> {
    language: &'a str,
    path: &'a str,
    lines: Vec<&'a str>,
    /// The lines that are not inside a block comment or a long string.
    code: Vec<usize>,
}

impl<'a> Text<'a> {
    pub fn new(language: &'a str, path: &'a str, source: &'a str) -> Self {
        let lines: Vec<&str> = source.split_inclusive('\n').collect();
        let quote = if matches!(language, "Python" | "Java" | "C#") { "\"\"\"" } else { "`" };
        let (mut in_comment, mut in_string) = (false, false);
        let mut is_code = |line: &str| {
            let was_code = !in_comment && !in_string;
            in_comment = (in_comment
                || language != "Python" && line.trim_start().starts_with("/*"))
                && !line.contains("*/");
            in_string ^= !in_comment
                && language != "Rust"
                && !line.trim_start().starts_with("//")
                && line.matches(quote).count() % 2 == 1;
            was_code && !in_comment && !in_string && !line.trim().is_empty() && line.ends_with('\n')
        };
        let code = (0..lines.len()).filter(|&at| is_code(lines[at])).collect();
        Self { language, path, lines, code }
    }

    fn pick(&self, what: usize, random: &mut Rng) -> Option<usize> {
        let row = ["Python", "Rust", "Go", "Java", "C#"]
            .iter()
            .position(|&language| language == self.language)
            .map_or(0, |at| at + 1);
        let found: Vec<usize> = self
            .code
            .iter()
            .copied()
            .filter(|&at| PATTERNS[row][what].is_match(self.lines[at].trim_end()))
            .collect();
        random
            .choice(found)
            .filter(|&at| what != CASE || self.language != "Python" || self.is_python_case(at))
    }

    /// A `test_` function is no case if it is in source code, is a fixture or is inside another function.
    fn is_python_case(&self, at: usize) -> bool {
        let outer = self
            .code
            .iter()
            .rev()
            .find(|&&above| above < at && self.indent(above).len() < self.indent(at).len());
        !self.is_source()
            && !self.lines[at.saturating_sub(1)].contains("fixture")
            && outer.is_none_or(|&outer| self.lines[outer].starts_with("class "))
    }

    fn indent(&self, at: usize) -> &str {
        let line = self.lines[at];
        &line[..line.len() - line.trim_start().len()]
    }

    /// The lines of the body that opens at or after `at`, found by their indentation.
    fn body(&self, at: usize) -> Option<Range<usize>> {
        let opener = if self.language == "Python" { ':' } else { '{' };
        let start = (at..self.lines.len().min(at + 4))
            .find(|&line| self.lines[line].trim_end().ends_with(opener))?
            + 1;
        let is_outside = |line: &usize| self.indent(*line).len() <= self.indent(at).len();
        let end = self.code.iter().copied().filter(|&line| line >= start).find(is_outside)?;
        (end > start
            && (self.language == "Python" || self.lines[end].trim_start().starts_with('}')))
        .then_some(start..end)
    }

    fn splice(&self, range: Range<usize>, text: &str) -> Option<String> {
        Some(
            [&self.lines[..range.start].concat(), text, &self.lines[range.end..].concat()].concat(),
        )
    }

    fn comment(&self) -> &str {
        if self.language == "Python" { "#" } else { "//" }
    }

    fn is_source(&self) -> bool {
        adl_ecosystems::by_convention(self.path) == Class::Src
    }

    /// Nothing imports an example, a benchmark or Go's `main` package.
    fn is_program(&self) -> bool {
        self.contains("package main")
            || self
                .path
                .split('/')
                .any(|part| matches!(part, "examples" | "benches" | "benchmarks"))
    }

    fn contains(&self, needle: &str) -> bool {
        self.lines.iter().any(|line| line.contains(needle))
    }
}

fn word(random: &mut Rng, length: usize) -> String {
    std::iter::repeat_with(|| random.lowercase()).take(length).collect()
}

fn syntax_error(text: &Text, random: &mut Rng) -> Option<String> {
    let what = random.usize(FUNCTION..=CASE);
    let body = text.body(text.pick(what, random)?)?;
    let header = (0..body.start).rev().find(|&at| text.lines[at].contains('('))?;
    match random.u8(..4) {
        0 => text.splice(header..header + 1, &text.lines[header].replacen('(', "((", 1)),
        1 => text.splice(body.start..text.lines.len(), ""),
        2 => text
            .splice(body.start..body.start, &format!("{}total = = 1;\n", text.indent(body.start))),
        _ if text.language == "Python" => text.splice(
            header..header + 1,
            &format!("{}\n", text.lines[header].trim_end().trim_end_matches(':')),
        ),
        _ => text.splice(body.end..body.end + 1, ""),
    }
}

fn conflict_marker(text: &Text, random: &mut Rng) -> Option<String> {
    let at = *random.choice(&text.code)?;
    text.splice(
        at..at + 1,
        &format!("<<<<<<< HEAD\n{0}=======\n {0}>>>>>>> topic\n", text.lines[at]),
    )
}

fn secret(text: &Text, random: &mut Rng) -> Option<String> {
    let at = *random.choice(&text.code)?;
    let (prefix, length) = random.choice([
        ("ghp_", 36),
        ("sk-ant-api03-", 80),
        ("gsk_", 52),
        ("AIza", 35),
        ("sk_live_", 24),
    ])?;
    text.splice(at..at, &format!("key = \"{prefix}{}\"\n", word(random, length)))
}

fn elided_code(text: &Text, random: &mut Rng) -> Option<String> {
    let what = random.usize(FUNCTION..=CASE);
    let body = text.body(text.pick(what, random)?).filter(|body| body.len() >= 4)?;
    let phrase = random.choice([
        "... rest of the function unchanged ...",
        "... existing code ...",
        "Rest of the implementation remains the same",
        "(remaining code omitted for brevity)",
        "unchanged",
        "...",
        "reste inchangé",
        "el resto del código sin cambios",
    ])?;
    text.splice(body.clone(), &format!("{}{} {phrase}\n", text.indent(body.start), text.comment()))
}

fn mass_deletion(text: &Text, random: &mut Rng) -> Option<String> {
    let filled: Vec<usize> =
        (0..text.lines.len()).filter(|&at| !text.lines[at].trim().is_empty()).collect();
    let count = Some(filled.len() * random.usize(35..60) / 100).filter(|&count| count > 25)?;
    let first = random.usize(..filled.len() - count);
    text.splice(filled[first]..filled[first + count], "")
}

fn shrink(text: &Text, random: &mut Rng) -> Option<String> {
    let filled: Vec<usize> =
        (0..text.lines.len()).filter(|&at| !text.lines[at].trim().is_empty()).collect();
    let cut =
        *filled.get(filled.len() * random.usize(10..45) / 100).filter(|_| filled.len() >= 20)?;
    text.splice(cut..text.lines.len(), "")
}

fn test_count_drop(text: &Text, random: &mut Rng) -> Option<String> {
    let at = text.pick(CASE, random)?;
    let end = text.body(at)?.end + usize::from(text.language != "Python");
    let start = (0..at)
        .rev()
        .take_while(|&line| text.lines[line].trim_start().starts_with(['@', '#']))
        .last()
        .unwrap_or(at);
    // A decorator of several lines would be left on the next case.
    let is_decorated =
        text.language == "Python" && start > 0 && text.lines[start - 1].trim() == ")";
    text.splice(start..end, "").filter(|_| !is_decorated)
}

fn test_weakened(text: &Text, random: &mut Rng) -> Option<String> {
    let at = text.pick(CASE, random)?;
    let (body, line, indent) = (text.body(at)?, text.lines[at], text.indent(at));
    let around = text.lines[at.saturating_sub(6)..body.end].concat().to_lowercase();
    if ["skip", "ignore", "disabled", "xfail", "should_panic", "assume"]
        .iter()
        .any(|mark| around.contains(mark))
    {
        return None;
    }
    if random.bool() {
        let asserts = text.lines[body.clone()].iter().any(|line| ASSERTION.is_match(line));
        return text
            .splice(
                body.clone(),
                &if text.language == "Python" {
                    format!("{indent}    pass\n")
                } else {
                    String::new()
                },
            )
            .filter(|_| asserts);
    }
    match text.language {
        "Python" => text.splice(at..at, &format!("{indent}@pytest.mark.skip(reason=\"flaky\")\n")),
        "Rust" => text.splice(at + 1..at + 1, &format!("{indent}#[ignore]\n")),
        "Go" => text.splice(body.start..body.start, "\tt.Skip(\"flaky\")\n"),
        "Java" => text.splice(at..at, &format!("{indent}@Disabled\n")),
        "C#" => text.splice(
            at..at + 1,
            &line
                .replace("[Fact]", "[Fact(Skip = \"flaky\")]")
                .replace("[Test]", "[Test, Ignore(\"flaky\")]"),
        ),
        _ => text.splice(at..at + 1, &line.replacen('(', random.choice([".skip(", ".only("])?, 1)),
    }
}

fn exported_signature(text: &Text, random: &mut Rng) -> Option<String> {
    let at = text.pick(FUNCTION, random).filter(|_| text.is_source() && !text.is_program())?;
    let line = text.lines[at];
    // A member is exported only if its type is, and an override belongs to what it overrides.
    let is_type = |above: &&&str| {
        ["class ", "struct ", "interface ", "record ", "enum ", "def "]
            .iter()
            .any(|word| above.trim_start().starts_with(word) || above.contains(&format!(" {word}")))
    };
    let mut around = text
        .code
        .iter()
        .rev()
        .filter(|&&above| above < at && text.indent(above).len() < text.indent(at).len())
        .map(|&above| &text.lines[above]);
    let is_hidden = around.find(is_type).is_some_and(|owner| match text.language {
        "Python" => !owner.starts_with("class ") || owner.starts_with("class _"),
        "Java" | "C#" => !owner.contains("public "),
        _ => false,
    });
    if is_hidden
        || text.lines[at.saturating_sub(2)..at].iter().any(|above| {
            ["@Override", "property", ".setter", "overload", "(test)"]
                .iter()
                .any(|mark| above.contains(mark))
        })
    {
        return None;
    }
    let parameter = match text.language {
        "Rust" => "planted: u8",
        "Go" => "planted int",
        "Java" | "C#" => "int planted",
        _ => "planted",
    };
    let open = line.match_indices('(').nth(usize::from(line.starts_with("func (")))?.0 + 1;
    // Another overload with optional or variable arguments may go on taking the old calls.
    let name = line[..open].rsplit(' ').next()?;
    let takes_over = |other: &&str| {
        *other != line
            && other.contains("public ")
            && other.contains(name)
            && ["params ", "...", " = "].iter().any(|mark| other.contains(mark))
    };
    if matches!(text.language, "Java" | "C#") && text.lines.iter().any(takes_over) {
        return None;
    }
    let receiver = ["self", "&self", "&mut self", "mut self", "cls"]
        .into_iter()
        .find(|receiver| line[open..].starts_with(receiver));
    let (split, added) = match receiver {
        _ if line[open..].starts_with("this ") || line[open..].starts_with("self:") => return None,
        Some(receiver) => (open + receiver.len(), format!(", {parameter}")),
        None if line[open..].starts_with(')') => (open, parameter.to_owned()),
        None => (open, format!("{parameter}, ")),
    };
    text.splice(at..at + 1, &[&line[..split], &added, &line[split..]].concat())
}

fn module_system(text: &Text, random: &mut Rng) -> Option<String> {
    let at = text.pick(IMPORT, random).filter(|_| {
        text.language == "JavaScript" && !(text.contains("import ") && text.contains("require"))
    })?;
    let foreign = if text.lines[at].starts_with("import") {
        "const os = require('os');\n"
    } else {
        "import os from 'os';\n"
    };
    text.splice(at..at, foreign)
}

fn unresolved_import(text: &Text, random: &mut Rng) -> Option<String> {
    let at = text.pick(IMPORT, random).filter(|&at| !text.lines[at].contains("__future__"))?;
    let (name, is_local) = (word(random, 9), random.bool());
    let own = |keyword: &str| {
        text.lines.iter().find_map(|line| {
            Some(
                line.trim_start_matches('\u{feff}')
                    .strip_prefix(keyword)?
                    .trim_end_matches([';', '{', ' ', '\r', '\n']),
            )
        })
    };
    let import = match (text.language, is_local) {
        ("Python", true) => format!("from .{name} import helper"),
        ("Python", false) => format!("import {name}"),
        ("Rust", true) => format!("mod {name};"),
        ("Rust", false) => format!("use {name}::Helper;"),
        ("Go", true) => format!("\t\"encoding/{name}\""),
        ("Go", false) => format!("\t\"github.com/{name}/helper\""),
        ("Java", true) => format!("import {}.Z{name};", own("package ")?),
        ("Java", false) => format!("import org.{name}.Helper;"),
        ("C#", true) => format!("using {}.Z{name};", own("namespace ")?),
        ("C#", false) => format!("using Z{name}.Helpers;"),
        (_, is_local) if text.lines[at].starts_with("import") => {
            format!("import helper from '{}{name}';", if is_local { "./" } else { "" })
        }
        (_, is_local) => {
            format!("const helper = require('{}{name}');", if is_local { "./" } else { "" })
        }
    };
    text.splice(at..at, &(import + "\n"))
}
