//! Which files to show, and in what order their pieces get room.

use adl_dossier::{Context, ContextFile, Excerpt, Note, Span};
use adl_ecosystems::protected::Protected;
use adl_ecosystems::{Class, is_code};
use rayon::prelude::*;

use super::excerpts::Source;
use super::named::Place;
use super::pieces::Piece;
use super::rank::{Leads, Ranking};
use super::signals::chances;
use super::terms::exact;
use crate::dependencies;
use crate::tree::{Tree, is_test_of};

const MOST_KNOWN: usize = 12;
const MOST_PATHS: usize = 60;
/// The files whose likely pieces lead to other files.
const LEADING: usize = 4;
/// The test and the other named files come after this many ranked ones.
const FIRST: usize = 5;
const MOST_NAMED: usize = 4;
/// What an excerpt's caption and fences take, and more, since a scrap of a few lines tells little.
const FRAME_BYTES: usize = 400;
/// A piece with less chance than this for each of its bytes is not worth paying for.
const LEAST_WORTH: f32 = 0.000_000_3;
/// The chance of a file that has to be seen, if not changed: the test, and one that is named.
const LEAST_CHANCE: f32 = 0.03;
/// More than any model's first prompt takes.
const MOST_BYTES: usize = 200_000;
/// The worth of what a finding cites, or a pull request changes.
const CERTAIN: f32 = 1.0;
const ALLOWED: &str = "Allowed dependencies (import nothing else, beyond the standard library, \
    the project's own code and what a file imports already)";

/// The places that are known to matter, then the `ranked` likeliest files, with a test to add to.
pub fn choose<'t>(
    tree: &'t Tree,
    mut ranking: Ranking<'t>,
    places: &'t [Place],
    ranked: usize,
    protected: &Protected,
) -> Context {
    let guesses = |ranking: &Ranking<'t>| -> Vec<(&'t str, f32)> {
        let mut scored = ranking.scored();
        scored.retain(|(path, _)| tree.class(path) != Class::Test && !protected.is_protected(path));
        let scores: Vec<f32> = scored.iter().map(|(_, score)| *score).collect();
        scored.into_iter().map(|(path, _)| path).zip(chances(&scores)).collect()
    };
    let (mut sources, mut leads) = (Vec::new(), Leads::new());
    let leading: Vec<_> = guesses(&ranking).into_iter().take(LEADING.min(ranked)).collect();
    read(tree, &ranking, leading.iter().map(|(path, _)| *path), &mut sources);
    for (source, (_, chance)) in sources.iter().zip(&leading) {
        source.add_leads(*chance, &ranking, &mut leads);
    }
    ranking.follow(&leads);

    let (guesses, scored) = (guesses(&ranking), ranking.scored());
    let known = distinct(places.iter().map(|place| place.path.as_str()), MOST_KNOWN);
    let likely = guesses.iter().map(|(path, _)| *path).take(ranked);
    let best = known.iter().copied().chain(likely.clone().take(FIRST));
    let is_named =
        |path: &&str| ranking.clues.iter().any(|it| it.path == *path && it.frame.is_none());
    let in_order = || scored.iter().map(|(path, _)| *path);
    // A file that is never shown has no rank, and the model should hear that it is withheld.
    let named = in_order().chain(ranking.clues.iter().map(|clue| clue.path)).filter(is_named);
    let named = distinct(named, MOST_NAMED);
    let test =
        test_for(tree, &best.clone().chain(named.iter().copied()).collect::<Vec<_>>(), in_order());
    let paths = distinct(best.chain(named.iter().copied()).chain(test).chain(likely), usize::MAX);
    read(tree, &ranking, paths.iter().copied(), &mut sources);
    sources.retain(|source| paths.contains(&source.path));
    sources.sort_by_key(|source| paths.iter().position(|path| *path == source.path));

    let mut offers = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        let guess = guesses.iter().find(|(path, _)| *path == source.path);
        let chance = match guess.map_or(0.0, |(_, chance)| *chance) {
            _ if known.contains(&source.path) => 1.0,
            chance if test == Some(source.path) || named.contains(&source.path) => {
                chance.max(LEAST_CHANCE)
            }
            chance => chance,
        };
        let cited = places.iter().filter(|place| place.path == source.path);
        let cited: Vec<Span> = cited.filter_map(|place| place.lines).collect();
        let is_test = tree.class(source.path) == Class::Test;
        let own = worths(source, chance, &cited, is_test, &ranking, &leads);
        offers.extend(own.into_iter().map(|(lines, worth)| (file, lines, worth)));
    }

    let others = places.iter().map(|place| place.path.as_str()).chain(in_order());
    let others = distinct(others.filter(|path| !paths.contains(path)), MOST_PATHS);
    let allowlist = dependencies::note(ALLOWED, tree, paths.iter().copied());
    Context {
        files: files(&sources, offers, &known),
        paths: others.into_iter().map(str::to_owned).collect(),
        notes: allowlist.map(|note| Note { required: true, ..note }).into_iter().collect(),
        problems: ranking.problems.clone(),
        ..Context::default()
    }
}

/// Parses those of `paths` that are not among `sources` yet.
fn read<'t>(
    tree: &Tree,
    ranking: &Ranking,
    paths: impl Iterator<Item = &'t str>,
    sources: &mut Vec<Source<'t>>,
) {
    let new = paths.filter(|path| sources.iter().all(|source| source.path != *path));
    let texts: Vec<_> = new.map(|path| (path, tree.text(path).unwrap_or_default())).collect();
    sources.par_extend(texts.par_iter().map(|(path, text)| Source::read(path, text, ranking)));
}

/// Runs of lines, each with its chance for a byte. A whole function comes before its pieces, which
/// stand in for it where it does not fit.
fn worths(
    source: &Source,
    chance: f32,
    cited: &[Span],
    is_test: bool,
    ranking: &Ranking,
    leads: &Leads,
) -> Vec<(Span, f32)> {
    let worth = |lines: Span, own: f32| chance * own / (source.bytes(lines) + FRAME_BYTES) as f32;
    let (mut wholes, mut parts) = (Vec::new(), Vec::new());
    let has_tests = is_test || !source.outline.inline_tests.is_empty();
    for (piece, own) in source.pieces.iter().zip(source.chances(ranking, leads)) {
        let Span { start, end } = piece.lines;
        let function = source.function_of(piece).map(|(_, lines)| lines);
        if let Some(order) = cited.iter().position(|it| it.start <= end && start <= it.end) {
            let worth = CERTAIN / (1 + order) as f32;
            wholes.extend(function.map(|lines| (lines, worth)));
            parts.push((piece.lines, worth));
            continue;
        }
        // A new test needs the imports, and goes at the end.
        let is_edge = start == 1 || end == source.line_count();
        let worth = worth(piece.lines, if has_tests && is_edge { own.max(0.25) } else { own });
        wholes.extend(named_function(source, piece, ranking).map(|lines| (lines, worth)));
        parts.push((piece.lines, worth));
    }
    [wholes, parts].concat()
}

/// The lines of the function around a piece, if the text names it as code.
fn named_function(source: &Source, piece: &Piece, ranking: &Ranking) -> Option<Span> {
    let (function, lines) = source.function_of(piece)?;
    let naming = ranking.query.naming(exact(function.name.as_bytes()))?;
    (naming.as_code && naming.in_prose).then_some(lines)
}

/// Numbers the offers of all files by their worth, and drops those that are not worth their cost.
fn files(
    sources: &[Source],
    mut offers: Vec<(usize, Span, f32)>,
    known: &[&str],
) -> Vec<ContextFile> {
    let file = |source: &Source| ContextFile {
        path: source.path.to_owned(),
        excerpts: Vec::new(),
        excerpts_only: !known.contains(&source.path),
        outline: source.defined(),
    };
    let mut files: Vec<ContextFile> = sources.iter().map(file).collect();
    offers.sort_by(|one, other| other.2.total_cmp(&one.2));
    let (mut seen, mut bytes) = (std::collections::BTreeSet::new(), 0);
    offers.retain(|&(file, lines, worth)| worth >= LEAST_WORTH && seen.insert((file, lines)));
    for (rank, (file, lines, _)) in (0..).zip(offers) {
        files[file].excerpts.push(Excerpt { lines, rank });
        bytes += sources[file].bytes(lines);
        if bytes > MOST_BYTES {
            break;
        }
    }
    files
}

fn distinct<'p>(paths: impl Iterator<Item = &'p str>, most: usize) -> Vec<&'p str> {
    let mut seen = std::collections::HashSet::new();
    paths.filter(|path| seen.insert(*path)).take(most).collect()
}

/// The first file's own test, else the best one, unless there is a test among `paths`.
fn test_for<'t>(
    tree: &Tree,
    paths: &[&str],
    ranked: impl Iterator<Item = &'t str>,
) -> Option<&'t str> {
    let is_test = |path: &&str| tree.class(path) == Class::Test && is_code(path);
    let tests: Vec<&str> = ranked.filter(is_test).collect();
    let own = paths.first().and_then(|source| tests.iter().find(|test| is_test_of(test, source)));
    own.or(tests.first()).copied().filter(|_| !paths.iter().any(is_test))
}
