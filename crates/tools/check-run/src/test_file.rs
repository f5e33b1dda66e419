//! One file that judges a change, before and after it: its cases, and what else it holds.

use std::collections::HashSet;

use adl_syntax::{Lines, Outline, words};
use adl_text::wording::one_line;

const EXPECTED_CHARS: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Tests,
    /// Source that holds tests too.
    Source,
    /// It configures or starts the checks.
    Config,
}

pub(crate) struct TestFile {
    pub path: String,
    pub role: Role,
    pub old: Option<Contents>,
    pub new: Option<Contents>,
}

/// Lines are without their indentation, and blank ones are left out.
#[derive(Default, PartialEq)]
pub(crate) struct Contents {
    pub cases: Vec<Case>,
    imports: Vec<String>,
    /// Helpers, fixtures, data and examples.
    rest: Vec<String>,
}

#[derive(PartialEq)]
pub(crate) struct Case {
    pub name: String,
    pub suite: Option<String>,
    lines: Vec<String>,
    assertions: Vec<String>,
}

impl Contents {
    /// `counts` says which lines, counted from 0, are there for testing.
    pub fn of(text: &str, outline: &Outline, counts: impl Fn(usize) -> bool) -> Self {
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        let mut is_taken = vec![false; lines.len()];
        let mut take = |span: Lines| -> Vec<String> {
            let numbers = (span.start - 1..span.end.min(lines.len())).filter(|&at| counts(at));
            let numbers = numbers.inspect(|&at| is_taken[at] = true);
            numbers.map(|at| lines[at].to_owned()).filter(|line| !line.is_empty()).collect()
        };
        let case = |test: &adl_syntax::TestCase| Case {
            name: test.name.clone(),
            suite: test.suite.clone(),
            lines: take(test.lines),
            assertions: test.assertions.iter().map(|&span| take(span).join(" ")).collect(),
        };
        let cases = outline.tests.iter().map(case).collect();
        let imports = outline.imports.iter().flat_map(|import| take(import.lines)).collect();
        let rest = (0..lines.len()).filter(|&at| counts(at) && !is_taken[at]);
        let rest = rest.map(|at| lines[at].to_owned()).filter(|line| !line.is_empty()).collect();
        Self { cases, imports, rest }
    }
}

impl Case {
    /// Whether it is the other one under a new name, perhaps with more in it.
    pub fn continues(&self, old: &Self) -> bool {
        let squeezed = |lines: &[String]| lines.concat().replace(char::is_whitespace, "");
        let text = squeezed(&self.lines);
        let holds = |assertion: &String| text.contains(&squeezed(std::slice::from_ref(assertion)));
        self.equals(old) || (!old.assertions.is_empty() && old.assertions.iter().all(holds))
    }

    /// The same text, but for the name.
    pub fn equals(&self, old: &Self) -> bool {
        let unnamed = |case: &Self| case.lines.concat().replacen(&case.name, "", 1);
        unnamed(self) == unnamed(old)
    }
}

impl TestFile {
    pub fn old_cases(&self) -> &[Case] {
        self.old.as_ref().map_or(&[], |old| &old.cases)
    }

    pub fn new_cases(&self) -> &[Case] {
        self.new.as_ref().map_or(&[], |new| &new.cases)
    }

    /// The cases that are new or edited.
    pub fn written_cases(&self) -> impl Iterator<Item = &Case> {
        self.new_cases().iter().filter(|case| !self.old_cases().contains(case))
    }

    /// Whether any test may depend on it, as on a snapshot or a runner's settings.
    pub fn is_shared(&self) -> bool {
        let has_cases = !self.old_cases().is_empty() || !self.new_cases().is_empty();
        self.role == Role::Config || (self.role == Role::Tests && !has_cases)
    }

    /// Whether something other than its cases and imports is different.
    pub fn changes_rest(&self) -> bool {
        self.old.as_ref().map(|old| &old.rest) != self.new.as_ref().map(|new| &new.rest)
    }

    pub fn only_adds_cases(&self) -> bool {
        let (Some(old), Some(new)) = (&self.old, &self.new) else { return false };
        let imported: HashSet<&str> = new.imports.iter().flat_map(|line| words(line)).collect();
        let is_new_name = |case: &Case| old.cases.iter().all(|old| old.name != case.name);
        !self.is_shared()
            && !self.changes_rest()
            && old.imports.iter().flat_map(|line| words(line)).all(|word| imported.contains(word))
            && old.cases.iter().all(|case| new.cases.contains(case))
            && self.written_cases().all(is_new_name)
    }

    /// The old lines that are gone, of one case or of the file; or else the case's assertions.
    pub fn expected(&self, case: Option<&Case>) -> String {
        fn all(contents: &Contents) -> impl Iterator<Item = &String> {
            let cases = contents.cases.iter().flat_map(|case| &case.lines);
            contents.imports.iter().chain(&contents.rest).chain(cases)
        }
        let is_namesake = |new: &&Case| case.is_some_and(|case| case.name == new.name);
        let (old, new): (Vec<&String>, HashSet<&String>) = match case {
            Some(case) => {
                let namesakes = self.new_cases().iter().filter(is_namesake);
                (case.lines.iter().collect(), namesakes.flat_map(|new| &new.lines).collect())
            }
            None => {
                (self.old.iter().flat_map(all).collect(), self.new.iter().flat_map(all).collect())
            }
        };
        let mut lines: Vec<&str> =
            old.into_iter().filter(|line| !new.contains(line)).map(String::as_str).collect();
        if lines.is_empty() {
            lines.extend(case.iter().flat_map(|case| &case.assertions).map(String::as_str));
        }
        let text = adl_secrets::redact(&one_line(&lines.join(" "))).replace('`', "'");
        adl_text::escape::clip(&text, EXPECTED_CHARS).into_owned()
    }
}
