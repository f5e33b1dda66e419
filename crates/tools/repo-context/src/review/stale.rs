//! Text that a change removes and that a document still quotes.

use std::collections::HashMap;

use adl_diff::LineKind;
use adl_dossier::{Class, Note};
use bstr::ByteSlice;

use super::change::ReviewedFile;
use super::search::{Text, citation};

const SHORTEST_BLOCK: usize = 60;
/// A quote of a longer block needs this much of it; of a shorter one, nearly all.
const QUOTE: usize = 100;
const SLACK: usize = 10;
const MOST_HITS: usize = 5;
const MOST_REMOVED_BYTES: usize = 200_000;
/// Every quote holds two of these end to end, so a text is probed only once in this many bytes.
const PROBE: usize = 24;

/// Consecutive removed lines, folded.
struct Block<'a> {
    path: &'a str,
    text: Vec<u8>,
}

pub fn note<'t>(
    changes: &[ReviewedFile],
    documents: &[&Text],
    live: impl Iterator<Item = &'t Text>,
) -> Option<Note> {
    let blocks = blocks(changes);
    if blocks.is_empty() || documents.is_empty() {
        return None;
    }
    let index = Index::of(&blocks);
    let live: Vec<&Text> = live.collect();
    let (mut standing, mut lines) = (None, Vec::new());
    for document in documents {
        let mut quotes = index.quotes(&folded(&document.bytes)).into_iter();
        let is_stale = |quote: &Quote| {
            let standing = standing.get_or_insert_with(|| still_standing(changes, &live));
            !standing.contains_str(quote.text)
        };
        if let Some(quote) = quotes.find(is_stale) {
            let (number, line) = line_at(&document.bytes, quote.offset);
            lines.push(format!("Removed from {} and still quoted at:", quote.path));
            lines.push(citation(&document.path, number, line));
        }
        if lines.len() == 2 * MOST_HITS {
            break;
        }
    }
    crate::note::of_lines("Stale references (low severity at most)", lines)
}

fn blocks<'a>(changes: &[ReviewedFile<'a>]) -> Vec<Block<'a>> {
    let (mut blocks, mut bytes) = (Vec::new(), 0);
    for change in changes.iter().filter(|change| change.class != Class::Generated) {
        let lines: Vec<_> = change.file.lines().collect();
        let runs = lines.chunk_by(|one, other| one.kind == other.kind);
        for run in runs.filter(|run| run[0].kind == LineKind::Removed) {
            let text: Vec<u8> = run.iter().flat_map(|line| folded(line.text)).collect();
            if text.len() >= SHORTEST_BLOCK && bytes < MOST_REMOVED_BYTES {
                bytes += text.len();
                blocks.push(Block { path: change.path(), text });
            }
        }
    }
    blocks
}

/// The changed files as they now are, and the texts that documents quote on purpose.
fn still_standing(changes: &[ReviewedFile], live: &[&Text]) -> Vec<u8> {
    let now = |change: &ReviewedFile| match &change.sides {
        Some((_, new)) => folded(new),
        None => change.lines(LineKind::Added).flat_map(folded).collect(),
    };
    changes
        .iter()
        .map(now)
        .chain(live.iter().map(|text| folded(&text.bytes)))
        .collect::<Vec<_>>()
        .concat()
}

/// Without case, white space or emphasis, which a quote is free to change.
fn folded(text: &[u8]) -> Vec<u8> {
    text.iter().filter(|byte| is_kept(**byte)).map(u8::to_ascii_lowercase).collect()
}

fn is_kept(byte: u8) -> bool {
    byte > b' ' && !matches!(byte, b'`' | b'*' | b'_' | b'>')
}

/// The line that holds this offset of the folded text.
fn line_at(text: &[u8], mut offset: usize) -> (u32, &[u8]) {
    for (number, line) in (1..).zip(text.lines()) {
        match offset.checked_sub(folded(line).len()) {
            Some(rest) => offset = rest,
            None => return (number, line),
        }
    }
    (1, b"")
}

struct Quote<'b> {
    path: &'b str,
    text: &'b [u8],
    offset: usize,
}

/// Every stretch of `PROBE` bytes of the blocks, with the first place at which it stands.
struct Index<'b>(HashMap<&'b [u8], (&'b Block<'b>, usize)>);

impl<'b> Index<'b> {
    fn of(blocks: &'b [Block<'b>]) -> Self {
        let mut stretches = HashMap::new();
        for block in blocks {
            for (at, stretch) in block.text.windows(PROBE).enumerate() {
                stretches.entry(stretch).or_insert((block, at));
            }
        }
        Self(stretches)
    }

    fn quotes(&self, document: &[u8]) -> Vec<Quote<'b>> {
        let (mut quotes, mut probed) = (Vec::new(), 0);
        while let Some(stretch) = document.get(probed..probed + PROBE) {
            let Some(&(block, at)) = self.0.get(stretch) else {
                probed += PROBE;
                continue;
            };
            let same = |(one, other): &(&u8, &u8)| one == other;
            let earlier = block.text[..at].iter().rev().zip(document[..probed].iter().rev());
            let before = earlier.take(QUOTE).take_while(same).count();
            let after = block.text[at..].iter().zip(&document[probed..]).take_while(same).count();
            if before + after >= QUOTE.min(block.text.len() - SLACK) {
                let text = &block.text[at - before..at + after];
                quotes.push(Quote { path: block.path, text, offset: probed - before });
            }
            probed += after;
        }
        quotes
    }
}
