//! Which pieces of one file a patch is likely to change.

use std::ops::Range;

use adl_dossier::{Defined, Span};
use adl_syntax::{Definition, Kind, Outline};

use super::pieces::{self, Piece};
use super::rank::{Leads, Ranking};
use super::scan::LONGEST_LINE;
use super::signals::{self, Signal, counted, distinct, rarity, saturation, tally};
use super::terms::{Key, exact, words};

const MOST_DEFINED: usize = 400;

pub struct Source<'t> {
    pub path: &'t str,
    pub pieces: Vec<Piece>,
    pub outline: Outline,
    units: Vec<Unit>,
    /// For each piece.
    contents: Vec<Content>,
    /// Where each line starts, and where the last one ends.
    offsets: Vec<usize>,
}

struct Unit {
    lines: Span,
    definition: Option<Definition>,
    content: Content,
}

/// What some lines hold.
#[derive(Default)]
struct Content {
    words: usize,
    terms: Vec<usize>,
    phrases: Vec<usize>,
    /// The identifiers outside documentation.
    uses: Vec<Key>,
}

impl<'t> Source<'t> {
    pub fn read(path: &'t str, text: &[u8], ranking: &Ranking) -> Self {
        let outline = adl_syntax::outline(path, text).unwrap_or_default();
        let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let (units, pieces) = pieces::cut(&lines, &outline);
        let unit = |unit: pieces::Unit| Unit {
            lines: unit.lines,
            definition: unit.definition.cloned(),
            content: Content::default(),
        };
        let (mut units, mut contents) =
            (units.into_iter().map(unit).collect::<Vec<_>>(), Vec::new());
        for piece in &pieces {
            let mut own = Content::default();
            for line in lines[indexes(piece.lines)].iter().filter(|it| it.len() <= LONGEST_LINE) {
                own.words += ranking.query.scan(line, &mut own.terms, &mut own.phrases);
                own.uses.extend(words(line).filter(|_| !piece.is_text).map(exact));
            }
            let whole = &mut units[piece.unit].content;
            whole.words += own.words;
            whole.terms.extend(&own.terms);
            whole.phrases.extend(&own.phrases);
            contents.push(Content { uses: distinct(own.uses), ..own });
        }
        let ends = lines.iter().scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Self {
            path,
            pieces,
            outline,
            units,
            contents,
            offsets: [0].into_iter().chain(ends).collect(),
        }
    }

    pub fn line_count(&self) -> u32 {
        self.offsets.len() as u32 - 1
    }

    pub fn bytes(&self, lines: Span) -> usize {
        self.offsets[lines.end as usize] - self.offsets[lines.start as usize - 1]
    }

    /// The function that a piece is part of.
    pub fn function_of(&self, piece: &Piece) -> Option<(&Definition, Span)> {
        let unit = &self.units[piece.unit];
        Some((unit.definition.as_ref().filter(|it| it.kind == Kind::Function)?, unit.lines))
    }

    pub fn defined(&self) -> Vec<Defined> {
        let listed = self
            .outline
            .definitions
            .iter()
            .filter(|it| matches!(it.kind, Kind::Function | Kind::Type));
        let defined = |it: &Definition| Defined {
            name: it.qualified_name(),
            lines: Span { start: it.lines.start as u32, end: it.lines.end as u32 },
        };
        listed.take(MOST_DEFINED).map(defined).collect()
    }

    /// Adds what this file's pieces use, given the chance that it is the file.
    pub fn add_leads(&self, chance: f32, ranking: &Ranking, leads: &mut Leads) {
        let chances = self.chances(ranking, &Leads::new());
        for ((piece, content), own) in self.pieces.iter().zip(&self.contents).zip(chances) {
            let definition = self.units[piece.unit].definition.as_ref();
            let itself = definition.map(|it| exact(it.name.as_bytes()));
            for &name in content.uses.iter().filter(|name| Some(**name) != itself) {
                *leads.entry(name).or_default() += chance * own;
            }
        }
    }

    /// For each piece, if the patch changes this file.
    pub fn chances(&self, ranking: &Ranking, leads: &Leads) -> Vec<f32> {
        signals::chances(&signals::scores(&self.signals(ranking, leads)))
    }

    fn signals(&self, ranking: &Ranking, leads: &Leads) -> Vec<Signal> {
        let Ranking { query, phrase_worth, .. } = ranking;
        // A term that is all over this file picks out no part of it.
        let holders = self.units.iter().flat_map(|unit| distinct(unit.content.terms.clone()));
        let held = tally(holders, query.weights.len()).into_iter();
        let worth: Vec<f32> = held
            .zip(&ranking.worth)
            .map(|(held, worth)| worth * rarity(held, self.units.len()))
            .collect();
        let all_words = self.contents.iter().map(|content| content.words).sum::<usize>() as f32;
        let text = |content: &Content, only_title: bool| -> f32 {
            let mean = all_words / self.units.len() as f32;
            let counts = counted(content.terms.clone()).into_iter();
            let counts = counts.filter(|(term, _)| !only_title || query.in_title[*term]);
            counts.map(|(term, count)| worth[term] * saturation(count, content.words, mean)).sum()
        };
        let quoted = |content: &Content| {
            distinct(content.phrases.clone())
                .iter()
                .map(|&it| phrase_worth[it])
                .sum::<f32>()
                .ln_1p()
        };
        let of_pieces = |signal: &dyn Fn(&Piece, &Content) -> f32| -> Vec<f32> {
            self.pieces.iter().zip(&self.contents).map(|(piece, own)| signal(piece, own)).collect()
        };
        let of_units = |signal: &dyn Fn(&Unit) -> f32| {
            let values: Vec<f32> = self.units.iter().map(signal).collect();
            of_pieces(&|piece, _| values[piece.unit])
        };
        let of_names = |signal: &dyn Fn(&str) -> f32| {
            of_units(&|unit| unit.definition.as_ref().map_or(0.0, |it| signal(&it.name)))
        };
        let of_types =
            |signal: &dyn Fn(&str) -> f32| of_units(&|unit| unit.type_name().map_or(0.0, signal));
        let in_name =
            |name: &str| query.terms_in(name.as_bytes()).iter().map(|&it| worth[it]).sum();
        let named =
            |name: &str| query.naming(exact(name.as_bytes())).map_or(0.0, |it| it.strength());
        let led = |name: &str| {
            let name = exact(name.as_bytes());
            leads.get(&name).map_or(0.0, |chance| (chance * ranking.uniqueness(name).sqrt()).sqrt())
        };
        let clues: Vec<_> = ranking.clues.iter().filter(|clue| clue.path == self.path).collect();
        let in_stack = |name: &str| {
            let frames = clues.iter().filter_map(|clue| clue.frame.as_ref());
            let own = frames.filter(|frame| frame.words.contains(&exact(name.as_bytes())));
            own.map(|frame| frame.nearness.sqrt()).fold(0.0, f32::max)
        };
        let is_cited = |Span { start, end }: Span| {
            clues.iter().filter_map(|clue| clue.line).any(|line| (start..=end).contains(&line))
        };
        let uses_named = |content: &Content| {
            let named = content.uses.iter().filter_map(|&name| Some((name, query.naming(name)?)));
            let named = named.filter(|(_, naming)| naming.as_code);
            named.map(|(name, it)| it.strength() * ranking.uniqueness(name)).sum::<f32>().ln_1p()
        };
        let imports = self.outline.imports.first().map(|import| import.lines.start as u32);
        let has_imports =
            |lines: Span| imports.is_some_and(|at| (lines.start..=lines.end).contains(&at));
        let by_text = relative(of_units(&|unit| text(&unit.content, false)));
        let beside = |index: usize| {
            let near = index.saturating_sub(2)..(index + 3).min(by_text.len());
            near.map(|other| by_text[other]).fold(0.0, f32::max)
        };
        let beside: Vec<f32> = (0..by_text.len()).map(beside).collect();

        vec![
            (1.0, beside),
            (1.4, relative(of_pieces(&|_, content| text(content, false)))),
            (0.5, relative(of_units(&|unit| text(&unit.content, true)))),
            (1.0, of_pieces(&|_, content| quoted(content))),
            (0.9, of_pieces(&|_, content| uses_named(content))),
            (0.6, relative(of_names(&in_name))),
            (0.2, of_names(&|name| query.share_of(name))),
            (0.3, of_names(&named)),
            (1.2, of_names(&in_stack)),
            (0.3, of_names(&led)),
            (0.5, relative(of_types(&in_name))),
            (0.9, of_types(&named)),
            (0.3, of_types(&led)),
            (0.8, of_units(&|unit| f32::from(unit.is_named_in_full(ranking)))),
            (1.3, of_pieces(&|piece, _| f32::from(is_cited(piece.lines)))),
            (0.6, of_pieces(&|_, content| (content.words as f32).ln_1p())),
            (-0.1, of_units(&|unit| (unit.content.words as f32).ln_1p())),
            (-1.7, of_pieces(&|piece, _| f32::from(piece.is_text))),
            (0.2, of_pieces(&|piece, _| f32::from(self.function_of(piece).is_some()))),
            (1.3, of_pieces(&|piece, _| f32::from(has_imports(piece.lines)))),
            (
                0.4,
                of_pieces(&|_, content| {
                    f32::from(content.uses.binary_search(&exact(b"if")).is_ok())
                }),
            ),
        ]
    }
}

impl Unit {
    /// The type that it is, or is a member of.
    fn type_name(&self) -> Option<&str> {
        let it = self.definition.as_ref()?;
        if matches!(it.kind, Kind::Type | Kind::Impl) {
            Some(&it.name)
        } else {
            it.owner.as_deref()
        }
    }

    /// As `Cart.total` or `Cart::total`.
    fn is_named_in_full(&self, ranking: &Ranking) -> bool {
        self.definition.as_ref().is_some_and(|it| {
            it.owner.as_ref().is_some_and(|owner| ranking.query.has_pair(owner, &it.name))
        })
    }
}

fn indexes(lines: Span) -> Range<usize> {
    lines.start as usize - 1..lines.end as usize
}

/// Scales a signal so that the best piece has 1.
fn relative(values: Vec<f32>) -> Vec<f32> {
    let best = values.iter().copied().fold(f32::EPSILON, f32::max);
    values.into_iter().map(|value| value / best).collect()
}
