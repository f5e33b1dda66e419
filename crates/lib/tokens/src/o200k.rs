//! The o200k encoding: merges a piece's bytes into tokens.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::slots;

static SPELLINGS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/spellings"));
static TABLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/table"));

/// A number that orders tokens as their ranks do, when `bytes` is a token.
fn rank(bytes: &[u8]) -> Option<usize> {
    let (table, _) = TABLE.as_chunks::<4>();
    slots::probe(bytes)
        .map(|slot| table[slot])
        .map(|[a, b, c, length]| (u32::from_le_bytes([a, b, c, 0]) as usize, usize::from(length)))
        .take_while(|&(_, length)| length > 0)
        .find(|&(offset, length)| length == bytes.len() && SPELLINGS[offset..][..length] == *bytes)
        .map(|(offset, _)| offset)
}

/// How many tokens are left once neighbours have been merged, lowest rank first.
pub(crate) fn tokens_in(piece: &[u8]) -> usize {
    if piece.len() == 1 || rank(piece).is_some() {
        return 1;
    }
    let merge = |start: usize, end: usize| Some(Reverse((rank(&piece[start..end])?, start, end)));
    let mut merges: BinaryHeap<_> =
        (2..=piece.len()).filter_map(|end| merge(end - 2, end)).collect();
    // Each part's end by its start (`None` once merged away), and its start by its end.
    let mut ends: Vec<_> = (1..=piece.len()).map(Some).chain([None]).collect();
    let mut starts: Vec<_> = (0..=piece.len()).map(|end| end.checked_sub(1)).collect();
    let mut count = piece.len();
    while let Some(Reverse((_, start, end))) = merges.pop() {
        let Some(middle) = ends[start].filter(|&middle| ends[middle] == Some(end)) else {
            continue;
        };
        (ends[start], ends[middle], starts[end]) = (Some(end), None, Some(start));
        count -= 1;
        merges.extend(starts[start].and_then(|before| merge(before, end)));
        merges.extend(ends[end].and_then(|after| merge(start, after)));
    }
    count
}
