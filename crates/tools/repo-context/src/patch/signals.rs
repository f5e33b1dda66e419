//! Weighted sums of signals, and the chances that they stand for. The weights were fitted on real
//! issues and commits; docs/accuracy/ranking.md has the method.

/// A weight, and a value for each candidate.
pub type Signal = (f32, Vec<f32>);

pub fn scores(signals: &[Signal]) -> Vec<f32> {
    let count = signals.first().map_or(0, |(_, values)| values.len());
    let score = |index: usize| signals.iter().map(|(weight, values)| weight * values[index]).sum();
    (0..count).map(score).collect()
}

/// Each candidate's chance of being the one, if one of them is.
pub fn chances(scores: &[f32]) -> Vec<f32> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let sum: f32 = scores.iter().map(|score| (score - best).exp()).sum();
    scores.iter().map(|score| (score - best).exp() / sum).collect()
}

/// BM25's share of a term's worth that a text earns by holding it `count` times.
pub fn saturation(count: u32, words: usize, mean_words: f32) -> f32 {
    const K1: f32 = 1.2;
    const B: f32 = 0.75;
    count as f32 / (count as f32 + K1 * (1.0 - B + B * words as f32 / mean_words.max(1.0)))
}

/// The inverse frequency of what `held` of `total` texts hold.
pub fn rarity(held: f32, total: usize) -> f32 {
    (1.0 + (total as f32 - held + 0.5) / (held + 0.5)).ln()
}

/// How often each number below `size` occurs.
pub fn tally(numbers: impl Iterator<Item = usize>, size: usize) -> Vec<f32> {
    let mut counts = vec![0.0; size];
    numbers.for_each(|number| counts[number] += 1.0);
    counts
}

/// Each distinct item with its count.
pub fn counted(mut items: Vec<usize>) -> Vec<(usize, u32)> {
    items.sort_unstable();
    items.chunk_by(PartialEq::eq).map(|run| (run[0], run.len() as u32)).collect()
}

pub fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
