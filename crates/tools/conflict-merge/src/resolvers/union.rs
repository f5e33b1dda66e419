//! Makes both sides' edits to a list of lines, where they only touch and do not overlap.

use similar::{Algorithm, DiffOp, DiffTag};

use crate::hunks::Sides;

pub(super) type Lines<'a> = Vec<&'a str>;

pub(super) fn compare(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let [old, new] =
        [old, new].map(|lines| lines.iter().map(|line| line.trim_end()).collect::<Lines>());
    similar::capture_diff_slices(Algorithm::Patience, &old, &new)
}

/// What one side did to the base.
struct Edits<'a> {
    /// For each base line that is gone: what took its place.
    replaced: Vec<Option<&'a [&'a str]>>,
    /// The lines before each base line, and after the last.
    inserted: Vec<&'a [&'a str]>,
}

impl<'a> Edits<'a> {
    fn of(base: &[&str], side: &'a [&'a str]) -> Self {
        let mut edits =
            Self { replaced: vec![None; base.len()], inserted: vec![&[]; base.len() + 1] };
        let mut next = 0;
        for (tag, old, new) in compare(base, side).iter().map(DiffOp::as_tag_tuple) {
            if tag != DiffTag::Equal {
                edits.replaced[next..next + old.len()].fill(Some(&side[new.clone()]));
                // After the lines it replaces, so that what the other side put before them stays first.
                edits.inserted[next + old.len()] = &side[new];
            }
            next += old.len();
        }
        edits
    }
}

/// `both` joins what the two sides put in the same place. There is no answer when they rewrote the
/// same line differently, or one rewrote what the other deleted.
pub(super) fn merge(
    sides: &Sides,
    both: impl for<'a> Fn(&[&'a str], &[&'a str]) -> Option<Lines<'a>>,
) -> Option<String> {
    let [ours, base, theirs] = [&sides.ours, &sides.base, &sides.theirs]
        .map(|text| text.split_inclusive('\n').collect::<Lines>());
    let (ours, theirs) = (Edits::of(&base, &ours), Edits::of(&base, &theirs));
    let mut merged = Lines::new();
    for at in 0..=base.len() {
        merged.extend(match (ours.inserted[at], theirs.inserted[at]) {
            (only, []) | ([], only) => only.to_vec(),
            (ours, theirs) => both(ours, theirs)?,
        });
        let Some(line) = base.get(at) else { break };
        match (ours.replaced[at], theirs.replaced[at]) {
            (None, None) => merged.push(line),
            (Some(ours), Some(theirs)) if ours != theirs && !line.trim().is_empty() => return None,
            _ => {}
        }
    }
    Some(merged.concat())
}

/// Both lists, with the lines that they share once.
pub(super) fn interleave<'a>(first: &[&'a str], second: &[&'a str]) -> Lines<'a> {
    let lines = |(tag, old, new): (DiffTag, std::ops::Range<usize>, std::ops::Range<usize>)| {
        let added = if tag == DiffTag::Equal { &[] } else { &second[new] };
        first[old].iter().chain(added).copied()
    };
    compare(first, second).iter().map(DiffOp::as_tag_tuple).flat_map(lines).collect()
}
