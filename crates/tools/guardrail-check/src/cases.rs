//! Follows each test case across a patch, whether it stayed, moved to another file or was renamed.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use adl_syntax::TestCase;

use crate::change::ChangedFile;

#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub change: &'a ChangedFile<'a>,
    pub test: &'a TestCase,
}

#[derive(Default)]
pub(crate) struct CaseChanges<'a> {
    /// Before and after, under the same name.
    pub kept: Vec<(Case<'a>, Case<'a>)>,
    /// Before and after, under another name in the same place.
    pub renamed: Vec<(Case<'a>, Case<'a>)>,
    pub gone: Vec<Case<'a>>,
    pub new: Vec<Case<'a>>,
}

pub(crate) fn follow<'a>(changes: &'a [ChangedFile<'a>]) -> CaseChanges<'a> {
    let mut changed = CaseChanges::default();
    for change in changes {
        let Some((old, new)) = change.parsed() else { continue };
        let case = |test| Case { change, test };
        if change.held_cases() && !change.is_new() {
            changed.gone.extend(old.tests.iter().map(case));
        }
        if change.holds_cases() {
            changed.new.extend(new.tests.iter().map(case));
        }
    }
    // Cases that share a title are told apart by their state first, so that adding a twin changes no other.
    let state = |test: &TestCase| {
        (test.skipped.is_some(), test.focused.is_some(), test.assertions.is_empty())
    };
    changed.kept = changed
        .pair_by(|case, _| (case.change.path, &case.test.suite, &case.test.name, state(case.test)));
    let restated = changed.pair_by(|case, _| (case.change.path, &case.test.suite, &case.test.name));
    let regrouped = changed.pair_by(|case, _| (case.change.path, &case.test.name));
    let moved = changed.pair_by(|case, _| &case.test.name);
    changed.kept.extend(restated.into_iter().chain(regrouped).chain(moved));
    changed.renamed = changed.pair_by(|case, is_old| {
        let end = case.test.lines.end;
        (case.change.path, if is_old { case.change.new_line_of(end) } else { end })
    });
    changed
}

impl<'a> CaseChanges<'a> {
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
