//! The parts of a large file to show when the whole does not fit.

use std::collections::BTreeMap;

use adl_dossier::Span;
use adl_ecosystems::Class;
use adl_syntax::{Definition, Kind, Outline};

use super::rank::Ranking;

/// A longer definition is shown as windows.
const LONGEST_DEFINITION: usize = 90;
const WINDOW: u32 = 30;
const MARGIN: u32 = 3;
const MOST_CITED: usize = 12;
const MOST_NAMED: usize = 3;
const MOST_MATCHED: usize = 12;
const MOST_INDEXED: usize = 40;
const NAME_WEIGHT: f32 = 0.6;

/// Best first: the cited lines, the methods that the query names, the definitions most like it, the
/// imports and, in a test, the end, where a new case goes.
pub fn of(
    class: Class,
    text: &[u8],
    outline: &Outline,
    cited: impl Iterator<Item = Span>,
    ranking: &Ranking,
) -> Vec<Span> {
    let last = text.split_inclusive(|&byte| byte == b'\n').count() as u32;
    if last <= WINDOW {
        return Vec::new();
    }
    let units = Units::of(outline, last);
    let around = |span: Span| Span {
        start: units.around(span.start).start,
        end: units.around(span.end).end,
    };
    let mut spans: Vec<Span> = cited.take(MOST_CITED).map(around).collect();
    let named = outline.definitions.iter().filter(|member| is_named_in_full(member, ranking));
    spans.extend(named.take(MOST_NAMED).map(|member| units.around(member.lines.start as u32)));
    let mut matched = matched(text, outline, &units, ranking).into_iter().take(MOST_MATCHED);
    spans.extend(matched.by_ref().take(2));
    let imports_end = outline.imports.first().map_or(0, |import| import.lines.end as u32);
    spans.push(Span {
        start: imports_end.saturating_sub(WINDOW / 2),
        end: imports_end + WINDOW / 2,
    });
    if class == Class::Test || !outline.inline_tests.is_empty() {
        spans.push(Span { start: last - WINDOW / 2, end: last });
    }
    spans.extend(matched);

    let mut distinct: Vec<Span> = Vec::new();
    for span in spans {
        let start = span.start.saturating_sub(MARGIN).max(1);
        let span = Span { start, end: span.end.saturating_add(MARGIN).min(last) };
        if !distinct.iter().any(|kept| kept.start <= span.start && span.end <= kept.end) {
            distinct.push(span);
        }
    }
    distinct
}

/// As `Cart.total` or `Cart::total`: the query holds each two neighbouring words as one term.
fn is_named_in_full(member: &Definition, ranking: &Ranking) -> bool {
    let full_name = member.owner.as_ref().map(|owner| format!("{owner}_{}", member.name));
    member.kind == Kind::Function
        && full_name.is_some_and(|name| ranking.query.whole(name.as_bytes()).is_some())
}

/// Names that a model can ask for: the members of types that the query names, then the top level.
pub fn index(outline: &Outline, ranking: &Ranking) -> Option<String> {
    let is_named = |owner: &String| ranking.query.whole(owner.as_bytes()).is_some();
    let members = outline.definitions.iter().filter(|member| {
        member.kind == Kind::Function && member.owner.as_ref().is_some_and(is_named)
    });
    let top_level =
        outline.top_level().filter(|top| matches!(top.kind, Kind::Function | Kind::Type));
    let listed = members.take(MOST_INDEXED / 2).chain(top_level).take(MOST_INDEXED);
    let mut names: Vec<String> = listed.map(Definition::qualified_name).collect();
    names.dedup();
    (!names.is_empty()).then(|| names.join(", "))
}

/// For each line, the smallest definition or test that holds it, if that is short enough to show.
struct Units(Vec<Option<Span>>);

impl Units {
    fn of(outline: &Outline, last: u32) -> Self {
        let definitions = outline.definitions.iter().map(|definition| definition.lines);
        let mut all: Vec<_> =
            definitions.chain(outline.tests.iter().map(|test| test.lines)).collect();
        all.retain(|lines| (1..LONGEST_DEFINITION).contains(&(lines.end - lines.start)));
        all.sort_by_key(|lines| std::cmp::Reverse(lines.end - lines.start));
        let mut by_line = vec![None; last as usize + 1];
        for lines in all {
            let span = Span { start: lines.start as u32, end: lines.end as u32 };
            by_line
                .iter_mut()
                .take(lines.end + 1)
                .skip(lines.start)
                .for_each(|unit| *unit = Some(span));
        }
        Self(by_line)
    }

    fn definition(&self, line: u32) -> Option<Span> {
        self.0.get(line as usize).copied().flatten()
    }

    fn around(&self, line: u32) -> Span {
        let line = line.min(self.0.len() as u32 - 1);
        let window = Span { start: line.saturating_sub(WINDOW / 2), end: line + WINDOW / 2 };
        self.definition(line).unwrap_or(window)
    }

    /// Like `around`, but neighbouring lines share their window.
    fn holding(&self, line: u32) -> Span {
        let start = line - line % WINDOW;
        self.definition(line).unwrap_or(Span { start, end: start + WINDOW })
    }
}

/// The units that hold the query's terms, best first.
fn matched(text: &[u8], outline: &Outline, units: &Units, ranking: &Ranking) -> Vec<Span> {
    let mut counts: BTreeMap<(usize, Span), f32> = BTreeMap::new();
    for (number, line) in (1..).zip(text.split(|&byte| byte == b'\n')) {
        let unit = units.holding(number);
        for term in ranking.query.terms_in(line) {
            *counts.entry((term, unit)).or_default() += 1.0;
        }
    }
    let counts: Vec<_> = counts.into_iter().collect();
    let mut scores: BTreeMap<Span, f32> = BTreeMap::new();
    for holders in counts.chunk_by(|one, other| one.0.0 == other.0.0) {
        // A term that is all over this file picks out no part of it.
        let focus = (holders.len() as f32).sqrt().recip();
        for &((term, unit), count) in holders {
            *scores.entry(unit).or_default() += ranking.worth[term] * focus * count / (count + 1.0);
        }
    }
    // A name says what a definition is for, and its type's name says where it belongs.
    for definition in
        outline.definitions.iter().filter(|definition| definition.kind == Kind::Function)
    {
        let in_name = ranking.query.terms_in(definition.name.as_bytes());
        let owner =
            definition.owner.as_ref().and_then(|owner| ranking.query.whole(owner.as_bytes()));
        let worth: f32 = in_name.into_iter().chain(owner).map(|term| ranking.worth[term]).sum();
        if worth > 0.0 {
            *scores.entry(units.holding(definition.lines.start as u32)).or_default() +=
                NAME_WEIGHT * worth;
        }
    }
    let mut best: Vec<_> = scores.into_iter().collect();
    best.sort_by(|one, other| other.1.total_cmp(&one.1));
    best.into_iter().map(|(unit, _)| unit).collect()
}
