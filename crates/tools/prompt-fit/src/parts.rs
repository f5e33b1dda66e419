//! Packs a diff into parts of a fixed size. Nothing is cut until every part is in use, and then
//! code is kept before tests, and tests before docs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use adl_dossier::{Coverage, Excerpts, Span};
use adl_tokens::Tokenizer;

use crate::changes::Change;

const CONTINUES: &str = "[this file continues in another part]\n";

/// How much a part holds.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub tokenizer: Tokenizer,
    pub tokens: usize,
    pub chars: Option<usize>,
    pub parts: usize,
}

impl Capacity {
    /// What `text` takes of a part, by whichever limit it is nearer to, if that is within `left`.
    fn cost(&self, text: &str, left: usize) -> Option<usize> {
        let tokens = self.tokenizer.count_within(text, left)?;
        let by_chars =
            |most: usize| text.chars().count().saturating_mul(self.tokens).div_ceil(most);
        Some(tokens.max(self.chars.map_or(0, by_chars))).filter(|&cost| cost <= left)
    }
}

#[derive(Default)]
pub(crate) struct Part {
    /// What it shows of each change, by the change's index.
    pub shown: BTreeMap<usize, String>,
    used: usize,
}

pub(crate) struct Packing<'a> {
    changes: &'a [Change<'a>],
    capacity: Capacity,
    pub parts: Vec<Part>,
    whole: BTreeSet<usize>,
    /// The new-side lines that were shown of each change that was cut.
    partial: BTreeMap<usize, Vec<Span>>,
}

impl<'a> Packing<'a> {
    /// `changes` come code first, then tests, then docs.
    pub fn of(changes: &'a [Change<'a>], capacity: Capacity) -> Self {
        let empty = || {
            let (parts, whole, partial) = (vec![Part::default()], BTreeSet::new(), BTreeMap::new());
            Self { changes, capacity, parts, whole, partial }
        };
        let showable: Vec<usize> =
            (0..changes.len()).filter(|&index| changes[index].only_named().is_none()).collect();

        let mut related = empty();
        let mut place_each = |family: &Vec<usize>| {
            related.place(family)
                || family.iter().all(|&index| related.place(&[index]) || related.spread(index))
        };
        if families(changes, &showable).iter().all(&mut place_each) {
            return related;
        }

        let mut ranked = empty();
        for class in showable.chunk_by(|&a, &b| changes[a].class == changes[b].class) {
            let too_large: Vec<_> =
                class.iter().filter(|&&index| !ranked.place(&[index])).collect();
            for &index in too_large {
                ranked.spread(index);
            }
        }
        ranked
    }

    /// Whether nothing was left out for want of room.
    pub fn is_whole(&self) -> bool {
        (0..self.changes.len())
            .all(|index| self.has_whole(index) || self.changes[index].only_named().is_some())
    }

    pub fn has_whole(&self, index: usize) -> bool {
        self.whole.contains(&index)
    }

    fn left_in(&self, part: usize) -> usize {
        self.capacity.tokens - self.parts.get(part).map_or(0, |part| part.used)
    }

    /// The parts in use, and the next one while another is allowed.
    fn candidates(&self) -> Range<usize> {
        0..(self.parts.len() + 1).min(self.capacity.parts)
    }

    fn roomiest(&self) -> usize {
        self.candidates().rev().max_by_key(|&part| self.left_in(part)).unwrap_or(0)
    }

    fn add(&mut self, part: usize, index: usize, text: &str, cost: usize) {
        if part == self.parts.len() {
            self.parts.push(Part::default());
        }
        self.parts[part].shown.entry(index).or_default().push_str(text);
        self.parts[part].used += cost;
    }

    /// Puts these changes, whole and together, in the first part that has room for them.
    fn place(&mut self, indexes: &[usize]) -> bool {
        let most = self.left_in(self.roomiest());
        let (mut total, mut priced) = (0, Vec::new());
        for &index in indexes {
            let change = &self.changes[index];
            // Every line costs a token, so this spares rendering what cannot fit.
            if change.file.added + change.file.removed > most - total {
                return false;
            }
            let text = change.whole();
            let Some(cost) = self.capacity.cost(&text, most - total) else { return false };
            total += cost;
            priced.push((index, text, cost));
        }
        let Some(part) = self.candidates().find(|&part| self.left_in(part) >= total) else {
            return false;
        };
        for (index, text, cost) in priced {
            self.add(part, index, &text, cost);
            self.whole.insert(index);
        }
        true
    }

    /// Spreads one change over the room that is left. Says whether all of it found a place.
    fn spread(&mut self, index: usize) -> bool {
        let change = &self.changes[index];
        let header = change.header();
        let frame = format!("{header}{}", cut_marker(change.file.raw.len()));
        let mut position = Position::default();
        let mut last_part = None;
        loop {
            let part = self.roomiest();
            let left = self.left_in(part);
            let Some(frame_cost) = self.capacity.cost(&frame, left) else { break };
            let (text, cost) = self.take(change, &mut position, left - frame_cost);
            if text.is_empty() {
                break;
            }
            if let Some(last) = last_part.replace(part) {
                self.add(last, index, CONTINUES, 0);
            }
            self.add(part, index, &format!("{header}{text}"), frame_cost + cost);
            if position.hunk == change.hunks().len() {
                return self.whole.insert(index);
            }
        }
        if let Some(last) = last_part {
            let later: usize =
                change.file.hunks[position.hunk..].iter().map(|h| h.lines().count()).sum();
            self.add(last, index, &cut_marker(later - position.line), 0);
            self.partial.insert(index, spans_before(change, position));
        }
        false
    }

    /// The text from `position` on that fits in `room`: whole hunks, or else whole lines of one.
    fn take(&self, change: &Change, position: &mut Position, room: usize) -> (String, usize) {
        let (mut text, mut used) = (String::new(), 0);
        while let Some(hunk) = change.hunks().get(position.hunk) {
            let mut lines = hunk.split_inclusive('\n');
            let heading = lines.next().unwrap_or_default();
            let mut rest = lines.skip(position.line).peekable();
            let (mut taken, mut count) = (heading.to_owned(), 0);
            let Some(mut cost) = self.capacity.cost(heading, room - used) else { break };
            while let Some(line) = rest.peek()
                && let Some(more) = self.capacity.cost(line, room - used - cost)
            {
                taken += line;
                (cost, count) = (cost + more, count + 1);
                rest.next();
            }
            if rest.peek().is_none() {
                *position = Position { hunk: position.hunk + 1, line: 0 };
                text += &taken;
                used += cost;
                continue;
            }
            // A hunk is split only when stopping before it would waste most of the room.
            if count > 0 && used < room / 2 {
                position.line += count;
                text += &taken;
                used += cost;
            }
            break;
        }
        (text, used)
    }

    pub fn coverage(&self) -> Coverage {
        let path = |index: usize| self.changes[index].path();
        let indexes = 0..self.changes.len();
        // One path can have several sections, as in `git log -p`.
        let cut: BTreeSet<&str> =
            indexes.clone().filter(|&i| !self.has_whole(i)).map(path).collect();
        let mut seen = BTreeSet::new();
        let paths = indexes.map(path).filter(|path| seen.insert(*path)).map(str::to_owned);
        let (omitted, shown) = paths.partition(|path| cut.contains(path.as_str()));
        let excerpt = |(&index, spans): (&usize, &Vec<Span>)| Excerpts {
            path: path(index).into(),
            spans: spans.clone(),
        };
        Coverage {
            shown,
            omitted,
            excerpts: self.partial.iter().map(excerpt).collect(),
            ..Coverage::default()
        }
    }
}

/// The next line of a change to show.
#[derive(Clone, Copy, Default)]
struct Position {
    hunk: usize,
    line: usize,
}

fn cut_marker(lines: usize) -> String {
    format!("[diff cut: {lines} more lines of this file not shown]\n")
}

fn spans_before(change: &Change, position: Position) -> Vec<Span> {
    let span = |(index, hunk): (usize, &adl_diff::Hunk)| {
        let shown = if index < position.hunk { usize::MAX } else { position.line };
        let mut numbers = hunk.lines().take(shown).filter_map(|line| line.new_line);
        let start = numbers.next()?;
        Some(Span { start, end: numbers.last().unwrap_or(start) })
    };
    change.file.hunks.iter().enumerate().take(position.hunk + 1).filter_map(span).collect()
}

/// Changes grouped with those of the same subject, such as `cart.py` and `test_cart.py`.
fn families(changes: &[Change], indexes: &[usize]) -> Vec<Vec<usize>> {
    let mut by_subject: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for &index in indexes {
        by_subject
            .entry(adl_ecosystems::subject_of(changes[index].path()))
            .or_default()
            .push(index);
    }
    let mut families: Vec<_> = by_subject.into_values().collect();
    families.sort_unstable();
    families
}
