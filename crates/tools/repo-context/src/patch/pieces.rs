//! Cuts a file into the pieces that are shown or left out: short functions, and the parts of long
//! ones, their documentation, and what lies between them.

use adl_dossier::Span;
use adl_syntax::{Definition, Kind, Lines, Outline};

const LONGEST_PIECE: usize = 40;
/// Shorter documentation stays with its code.
const SHORTEST_TEXT: usize = 8;

pub struct Piece {
    pub lines: Span,
    /// Pieces of one function share this number, and so do those between two functions.
    pub unit: usize,
    /// A long comment or string.
    pub is_text: bool,
}

/// A function, a test, or what lies between them.
pub struct Unit<'o> {
    pub lines: Span,
    /// The function, else the type or value that it starts in.
    pub definition: Option<&'o Definition>,
}

/// Every line is in one unit and in one piece.
pub fn cut<'o>(lines: &[&[u8]], outline: &'o Outline) -> (Vec<Unit<'o>>, Vec<Piece>) {
    let is_comment = |index: usize| {
        matches!(lines[index].trim_ascii_start(), [b'#' | b'*', ..] | [b'/', b'/' | b'*', ..])
    };
    let indexes = |of: Lines| of.start.saturating_sub(1).min(lines.len())..of.end.min(lines.len());

    // The innermost definition or test around each line, with the comment above it.
    let definitions = outline.definitions.iter().map(|it| (it.lines, Some(it)));
    let mut all: Vec<_> =
        definitions.chain(outline.tests.iter().map(|it| (it.lines, None))).collect();
    all.retain(|(of, it)| of.end > of.start + 1 || it.is_some_and(|it| it.kind == Kind::Function));
    all.dedup_by_key(|(of, _)| *of);
    all.sort_by_key(|(of, _)| std::cmp::Reverse(of.end - of.start));
    let mut around: Vec<Option<usize>> = vec![None; lines.len()];
    for (number, (of, _)) in all.iter().enumerate() {
        let own = indexes(*of);
        let comment = (0..own.start).rev().take_while(|&above| is_comment(above)).count();
        around[own.start - comment..own.end].fill(Some(number));
    }
    let mut is_text = vec![false; lines.len()];
    let comments: Vec<bool> = (0..lines.len()).map(is_comment).collect();
    let comments = runs(&comments).filter(|run| comments[run.start]);
    for run in comments.chain(outline.text_blocks.iter().map(|block| indexes(*block))) {
        if run.len() >= SHORTEST_TEXT {
            is_text[run].fill(true);
        }
    }
    for index in (1..lines.len()).filter(|&index| lines[index].trim_ascii().is_empty()) {
        (around[index], is_text[index]) = (around[index - 1], is_text[index - 1]);
    }

    let span = |start: usize, end: usize| Span { start: start as u32 + 1, end: end as u32 };
    let (mut units, mut pieces) = (Vec::new(), Vec::new());
    for (unit, whole) in runs(&around).enumerate() {
        let definition = around[whole.start].and_then(|number| all[number].1);
        units.push(Unit { lines: span(whole.start, whole.end), definition });
        for run in runs(&is_text[whole.clone()]) {
            let (start, end) = (whole.start + run.start, whole.start + run.end);
            let length = run.len().div_ceil(run.len().div_ceil(LONGEST_PIECE));
            pieces.extend((start..end).step_by(length).map(|start| Piece {
                lines: span(start, end.min(start + length)),
                unit,
                is_text: is_text[start],
            }));
        }
    }
    (units, pieces)
}

/// Where each run of equal values lies.
fn runs<T: PartialEq>(values: &[T]) -> impl Iterator<Item = std::ops::Range<usize>> {
    values.chunk_by(PartialEq::eq).scan(0, |end, run| {
        *end += run.len();
        Some(*end - run.len()..*end)
    })
}
