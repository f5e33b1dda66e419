//! The text before and after a change: the whole file or, with no repository, each hunk.

use adl_diff::LineKind;
use adl_syntax::{Code, Language, Lines, Sighting, Sign, Tokens};

use crate::change::ChangedFile;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Old,
    New,
}

/// Consecutive lines of one side.
pub(crate) struct Piece {
    /// How many lines of the file come before it.
    pub offset: usize,
    pub text: Vec<u8>,
}

pub(crate) fn pieces(change: &ChangedFile, side: Side) -> Vec<Piece> {
    if let Ok((old, new)) = &change.contents {
        return vec![Piece { offset: 0, text: if side == Side::Old { old } else { new }.clone() }];
    }
    let piece = |hunk: &adl_diff::Hunk| {
        let (start, other) = match side {
            Side::Old => (hunk.old_start, LineKind::Added),
            Side::New => (hunk.new_start, LineKind::Removed),
        };
        let lines = hunk.lines().filter(|line| line.kind != other);
        let text = lines.flat_map(|line| [line.text, b"\n"]).collect::<Vec<_>>().concat();
        Piece { offset: (start as usize).saturating_sub(1), text }
    };
    change.diff.hunks.iter().map(piece).collect()
}

/// The tokens of each piece, with its offset. What cannot be parsed, `syntax_error` lists as skipped.
pub(crate) fn tokens<'c>(change: &'c ChangedFile, side: Side) -> &'c [(usize, Tokens)] {
    let read = |piece: Piece| Some((piece.offset, change.language?.tokens(&piece.text).ok()?));
    let all = || pieces(change, side).into_iter().filter_map(read).collect();
    change.tokens[side as usize].get_or_init(all)
}

/// Where one side has any of a language's signs, in the order of its lines.
pub(crate) fn sightings(
    change: &ChangedFile,
    side: Side,
    signs: impl Fn(&Language) -> Vec<&'static Sign>,
) -> Vec<Sighting> {
    let signs = change.language.map(signs).unwrap_or_default();
    let mut found = Vec::new();
    for (offset, tokens) in tokens(change, side) {
        let code = Code::new(&tokens.all);
        for Sighting { name, lines } in signs.iter().flat_map(|sign| sign.find(&code)) {
            let lines = Lines { start: lines.start + offset, end: lines.end + offset };
            found.push(Sighting { name, lines });
        }
    }
    found.sort_by_key(|sighting| sighting.lines.start);
    found
}
