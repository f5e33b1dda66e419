//! The calls of tests and their helpers, and which of them can fail a test.

use std::collections::{HashMap, HashSet};

use super::nodes::squeeze;
use crate::outline::{Lines, TestCase};

/// Words that mark a function as one that can fail a test, at the start of any word of its name.
const ASSERTING_WORDS: [&str; 12] = [
    "assert", "expect", "should", "verif", "check", "fail", "raises", "throws", "must", "snapshot",
    "panic", "ensure",
];

/// Assertions that hold whatever the code does, in lower case and without spaces.
const TAUTOLOGIES: [&str; 13] = [
    "asserttrue",
    "assert1",
    "assert(true)",
    "assert!(true)",
    "assert.ok(true)",
    "asserttrue(true)",
    "assert.true(true)",
    "assert.true(t,true)",
    "assert.istrue(true)",
    "self.asserttrue(true)",
    "expect(true)",
    "expect(1)",
    "assert_eq!(1,1)",
];

pub(super) struct Call<'s> {
    pub name: &'s str,
    pub lines: Lines,
    pub asserts: bool,
    pub test: Option<usize>,
    pub helper: Option<usize>,
}

#[derive(Default)]
pub(super) struct Calls<'s> {
    /// The file's named functions.
    pub helpers: Vec<&'s str>,
    pub made: Vec<Call<'s>>,
    /// Each test inside another, with the one around it.
    pub subtests: Vec<(usize, usize)>,
}

impl Calls<'_> {
    /// Gives each test its assertions, those made through this file's functions included.
    pub fn credit(&self, tests: &mut [TestCase]) {
        let mut callers: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut pending = Vec::new();
        for (call, helper) in
            self.made.iter().filter_map(|call| Some((call, self.helpers[call.helper?])))
        {
            if call.asserts {
                pending.push(helper)
            } else {
                callers.entry(call.name).or_default().push(helper)
            }
        }
        let mut asserting = HashSet::new();
        while let Some(helper) = pending.pop() {
            asserting.insert(helper);
            pending.extend(callers.remove(helper).unwrap_or_default());
        }
        let local: HashSet<&str> = self.helpers.iter().copied().collect();
        for (call, test) in self.made.iter().filter_map(|call| Some((call, call.test?))) {
            let test = &mut tests[test];
            if call.asserts || asserting.contains(call.name) {
                test.assertions.push(call.lines);
            } else if !local.contains(call.name) && !test.calls.contains(call.name) {
                test.calls.insert(call.name.to_owned());
            }
        }
        for &(inner, outer) in &self.subtests {
            let lines = tests[inner].lines;
            tests[outer].assertions.push(lines);
        }
    }
}

pub(crate) fn sounds_like_assertion(name: &str) -> bool {
    let bytes = name.as_bytes();
    let starts_word = |at: usize| {
        at == 0 || bytes[at].is_ascii_uppercase() || !bytes[at - 1].is_ascii_alphabetic()
    };
    (0..bytes.len()).filter(|&at| starts_word(at)).any(|at| {
        let starts_with = |word: &&str| {
            bytes[at..]
                .get(..word.len())
                .is_some_and(|head| head.eq_ignore_ascii_case(word.as_bytes()))
        };
        ASSERTING_WORDS.iter().any(starts_with)
    })
}

pub(super) fn is_tautology(assertion: &str) -> bool {
    assertion.len() < 30 && TAUTOLOGIES.contains(&squeeze(assertion).to_ascii_lowercase().as_str())
}
