//! Follows each test case across a patch, whether it stayed, moved to another file or was renamed.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use adl_ecosystems::Class;
use adl_syntax::{Language, TestCase};

use crate::change::Change;

#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub change: &'a Change<'a>,
    pub test: &'a TestCase,
}

#[derive(Default)]
pub(crate) struct Fates<'a> {
    /// Before and after, under the same name.
    pub kept: Vec<(Case<'a>, Case<'a>)>,
    /// Before and after, under another name in the same place.
    pub renamed: Vec<(Case<'a>, Case<'a>)>,
    pub gone: Vec<Case<'a>>,
    pub new: Vec<Case<'a>>,
}

/// Whether a runner would look for cases in a file of this class. Annotations mark a case wherever it stands.
pub(crate) fn holds_cases(change: &Change, path: &str) -> bool {
    match Language::of(path) {
        Some(Language::Rust | Language::Java | Language::CSharp) => true,
        Some(Language::Go) => path.ends_with("_test.go"),
        Some(_) if path == change.path => change.class == Class::Test,
        Some(_) => adl_ecosystems::by_convention(path) == Class::Test,
        None => false,
    }
}

pub(crate) fn follow<'a>(changes: &'a [Change<'a>]) -> Fates<'a> {
    let mut fates = Fates::default();
    for change in changes {
        let Some((old, new)) = change.parsed() else { continue };
        let case = |test| Case { change, test };
        if holds_cases(change, change.old_path()) && !change.is_new() {
            fates.gone.extend(old.tests.iter().map(case));
        }
        if holds_cases(change, change.path) {
            fates.new.extend(new.tests.iter().map(case));
        }
    }
    // Cases that share a title are told apart by their state first, so that adding a twin changes no other.
    let state = |test: &TestCase| {
        (test.skipped.is_some(), test.focused.is_some(), test.assertions.is_empty())
    };
    fates.kept = fates
        .pair_by(|case, _| (case.change.path, &case.test.suite, &case.test.name, state(case.test)));
    let restated = fates.pair_by(|case, _| (case.change.path, &case.test.suite, &case.test.name));
    let regrouped = fates.pair_by(|case, _| (case.change.path, &case.test.name));
    let moved = fates.pair_by(|case, _| &case.test.name);
    fates.kept.extend(restated.into_iter().chain(regrouped).chain(moved));
    fates.renamed = fates.pair_by(|case, is_old| {
        let end = case.test.lines.end;
        (case.change.path, if is_old { case.change.new_line_of(end) } else { end })
    });
    fates
}

impl<'a> Fates<'a> {
    /// Takes the pairs with equal keys out of `gone` and `new`. `key` is told whether the case is an old one.
    pub fn pair_by<K: Hash + Eq>(
        &mut self,
        key: impl Fn(Case<'a>, bool) -> K,
    ) -> Vec<(Case<'a>, Case<'a>)> {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, &case) in self.new.iter().enumerate() {
            waiting.entry(key(case, false)).or_default().push_back(index);
        }
        let mut new: Vec<Option<Case>> = self.new.drain(..).map(Some).collect();
        let mut pairs = Vec::new();
        self.gone.retain(|&old| {
            let partner = waiting
                .get_mut(&key(old, true))
                .and_then(VecDeque::pop_front)
                .and_then(|index| new[index].take());
            pairs.extend(partner.map(|partner| (old, partner)));
            partner.is_none()
        });
        self.new = new.into_iter().flatten().collect();
        pairs
    }
}
