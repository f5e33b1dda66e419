//! Random changes of the kinds that break line-based text formats.

use std::ops::Range;

use fastrand::Rng;

const LONGEST_INPUT: usize = 4096;
const AWKWARD: [&str; 12] =
    ["\n", "\r\n", "\r", " ", "\t", "\"", "\\", "\u{feff}", "ñ", "\u{2003}", "0", "4294967295"];

pub(super) fn once(input: &mut Vec<u8>, donor: &[u8], tokens: &[&str], rng: &mut Rng) {
    let (stretch, line) = (stretch(input, rng), line(input, rng));
    let token = rng.choice(tokens).map_or(&[][..], |token| token.as_bytes());
    let (range, new): (Range<usize>, Vec<u8>) = match rng.u8(..11) {
        0 => (stretch, Vec::new()),
        1 => (stretch, vec![rng.u8(..)]),
        2 => (stretch.start..stretch.start, AWKWARD[rng.usize(..AWKWARD.len())].into()),
        3 => (stretch, token.into()),
        4 => (line.start..line.start, token.into()),
        5 => (line, Vec::new()),
        6 => (line.start..line.start, input[line].into()),
        7 => (line.start..line.start, donor[self::line(donor, rng)].into()),
        8 => (stretch.clone(), input[stretch].to_ascii_uppercase()),
        9 => (stretch.start..input.len(), Vec::new()),
        _ => (stretch.start..input.len(), donor[rng.usize(..=donor.len())..].into()),
    };
    input.splice(range, new);
    input.truncate(LONGEST_INPUT);
}

fn stretch(text: &[u8], rng: &mut Rng) -> Range<usize> {
    let start = rng.usize(..=text.len());
    start..text.len().min(start + rng.usize(..6))
}

fn line(text: &[u8], rng: &mut Rng) -> Range<usize> {
    let at = rng.usize(..=text.len());
    let start = text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    start..text[at..].iter().position(|&byte| byte == b'\n').map_or(text.len(), |end| at + end + 1)
}
