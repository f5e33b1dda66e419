//! The real lines most like a SEARCH text that matched nothing.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

const MOST_LINES: usize = 40;
const MOST_CHARACTERS: usize = 300;
const MARGIN: usize = 2;

/// The shown stretch that shares most with `search`, rare words counting most; numbered from 1.
pub(super) fn lines(
    file: &[Cow<str>],
    shown: &[Range<usize>],
    search: &[&str],
) -> Vec<(usize, String)> {
    let mut uses: HashMap<&str, u64> =
        search.iter().flat_map(|line| words(line)).map(|word| (word, 0)).collect();
    for word in file.iter().flat_map(|line| words(line)) {
        uses.entry(word).and_modify(|count| *count += 1);
    }
    let mut totals = vec![0];
    for line in file {
        let score: u64 =
            words(line).filter_map(|word| uses.get(word)).map(|uses| 1_000_000 / uses).sum();
        totals.push(totals[totals.len() - 1] + score);
    }
    let height = search.len().min(MOST_LINES);
    let windows = shown.iter().flat_map(|range| range.clone().map(move |start| (start, range)));
    let best = windows
        .map(|(start, range)| {
            (totals[(start + height).min(range.end)] - totals[start], start, range)
        })
        .filter(|(score, ..)| *score > 0)
        .min_by_key(|(score, ..)| std::cmp::Reverse(*score));
    let Some((_, start, range)) = best else { return Vec::new() };
    (start.saturating_sub(MARGIN).max(range.start)..(start + height + MARGIN).min(range.end))
        .map(|index| (index + 1, file[index].chars().take(MOST_CHARACTERS).collect()))
        .collect()
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
