//! Accounts for every line of a resolution, apart from order and whitespace.

use std::collections::HashMap;

use crate::hunks::Sides;

/// How often each line occurs. Blank lines are left out.
pub fn tally(text: &str) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    let squeezed = text.lines().map(|line| line.split_whitespace().collect::<String>());
    for line in squeezed.filter(|line| !line.is_empty()) {
        *counts.entry(line).or_default() += 1;
    }
    counts
}

#[derive(Debug, Default, PartialEq)]
pub struct Account {
    /// Added by a side or kept by both, and not there.
    pub lost: usize,
    /// There, though neither side has them.
    pub invented: usize,
    /// There, though a side deleted them.
    pub revived: usize,
    /// There twice, though each side has them once: both made the same change, in two places.
    pub doubled: usize,
}

impl Account {
    pub fn of(sides: &Sides, result: &str) -> Self {
        let [ours, base, theirs, result] =
            [&sides.ours, &sides.base, &sides.theirs, result].map(tally);
        let mut account = Self::default();
        let in_theirs_alone = theirs.keys().filter(|line| !ours.contains_key(*line));
        for line in ours.keys().chain(in_theirs_alone) {
            let count = |side: &HashMap<String, usize>| side.get(line).copied().unwrap_or(0);
            let (ours, base, theirs, result) =
                (count(&ours), count(&base), count(&theirs), count(&result));
            let (most, least) = (ours.max(theirs), ours.min(theirs));
            if most > base {
                // The other side may have deleted other copies of the same line.
                account.lost += (most - base.saturating_sub(least)).saturating_sub(result);
            } else {
                account.lost += (ours + theirs).saturating_sub(base + result);
                account.revived += result.saturating_sub(least);
            }
            let is_telling = line.chars().filter(|sign| sign.is_alphanumeric()).count() >= 8;
            account.doubled += usize::from(is_telling && (ours, theirs) == (1, 1) && result > 1);
        }
        let is_known = |line: &String| ours.contains_key(line) || theirs.contains_key(line);
        account.invented = result.iter().filter(|(line, _)| !is_known(line)).map(|(_, n)| n).sum();
        account
    }

    pub fn is_exact(&self) -> bool {
        *self == Self::default()
    }
}
