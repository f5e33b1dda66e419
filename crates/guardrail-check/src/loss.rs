//! What a patch removes for good: not moved, not reformatted, and not asked for.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use adl_classify::Class;
use adl_diff::LineKind;
use adl_syntax::Lines;
use bstr::ByteSlice;

use crate::change::Change;
use crate::intent::Intent;

/// An amount of text, blank lines and spaces aside.
#[derive(Clone, Copy, Default)]
pub(crate) struct Amount {
    pub lines: usize,
    pub bytes: usize,
}

impl Amount {
    pub fn of(text: &[u8]) -> Self {
        text.lines().fold(Self::default(), Self::plus)
    }

    fn plus(self, line: &[u8]) -> Self {
        let bytes = line.iter().map(|byte| u32::from(*byte > b' ')).sum::<u32>() as usize;
        Self { lines: self.lines + usize::from(bytes > 0), bytes: self.bytes + bytes }
    }
}

/// One loss for each change. Each added line, anywhere in the patch, pays for one removed line like it.
pub(crate) fn measure(changes: &[Change], intent: &Intent) -> Vec<Amount> {
    if changes.iter().all(|change| change.diff.removed == 0) {
        return vec![Amount::default(); changes.len()];
    }
    let mut gained: HashMap<u64, usize> = HashMap::new();
    for (_, text) in changes
        .iter()
        .filter(|change| change.class != Class::Generated)
        .flat_map(|change| &change.added)
    {
        *gained.entry(fingerprint(text)).or_default() += 1;
    }
    let mut is_paid_for = |text: &[u8]| {
        gained
            .get_mut(&fingerprint(text))
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    };
    let measure_one = |change: &Change| {
        if change.diff.removed == 0
            || change.is_new()
            || change.class == Class::Generated
            || intent.allows_removing_file(change.old_path())
        {
            return Amount::default();
        }
        let waived = waived_lines(change, intent);
        let removed = change.diff.lines().filter(|line| line.kind == LineKind::Removed);
        let is_waived = |line: usize| {
            intent.is_audited(change.old_path(), line)
                || waived.iter().any(|lines| lines.contains(line))
        };
        let unasked =
            removed.filter(|line| !line.old_line.is_some_and(|line| is_waived(line as usize)));
        unasked
            .map(|line| line.text)
            .filter(|text| !is_paid_for(text))
            .fold(Amount::default(), Amount::plus)
    };
    changes.iter().map(measure_one).collect()
}

fn waived_lines(change: &Change, intent: &Intent) -> Vec<Lines> {
    let Some((old, _)) = change.parsed() else { return Vec::new() };
    let definitions =
        old.definitions.iter().filter(|definition| intent.allows_removing(&definition.name));
    let cases = old.tests.iter().filter(|case| intent.allows_losing_case(&case.name));
    definitions.map(|definition| definition.lines).chain(cases.map(|case| case.lines)).collect()
}

/// The same for lines that a formatter could turn into each other.
fn fingerprint(line: &[u8]) -> u64 {
    let kept: Vec<u8> = line
        .iter()
        .copied()
        .filter(|byte| !byte.is_ascii_whitespace() && !matches!(byte, b'\'' | b'"' | b';' | b','))
        .collect();
    let mut hasher = DefaultHasher::new();
    hasher.write(&kept);
    hasher.finish()
}
