//! Which files to show, and how much of each.

use adl_dossier::{Context, ContextFile, Note, Span};
use adl_ecosystems::protected::Protected;
use adl_ecosystems::{Class, is_code};

use super::excerpts;
use super::named::Place;
use super::rank::Ranking;
use crate::dependencies;
use crate::tree::{Tree, is_test_of};

const MOST_FILES: usize = 12;
const MOST_PATHS: usize = 60;
/// What all the guessed files may take, about 8,000 tokens. Each gets a third of what is left.
const GUESSED_BYTES: usize = 36_000;
const ALLOWED: &str = "Allowed dependencies (import nothing else, beyond the standard library, \
    the project's own code and what a file imports already)";
const DEFINED: &str = "Defined in the larger files (ask for one as path:Name)";

/// The places that are known to matter, then the `ranked` likeliest files and a test to add to.
pub fn choose(
    tree: &Tree,
    ranking: &Ranking,
    places: &[Place],
    ranked: usize,
    protected: &Protected,
) -> Context {
    let known = || places.iter().map(|place| place.path.as_str());
    let likely = ranking.likely.iter().copied().filter(|path| !protected.is_protected(path));
    let mut paths = distinct(known().chain(likely.take(ranked)), MOST_FILES);
    let is_guess = |path: &str| !known().any(|known| known == path);
    if let Some(test) = test_for(tree, &paths, ranking) {
        let first_document = paths.iter().skip(1).position(|path| is_guess(path) && !is_code(path));
        paths.insert(first_document.map_or(paths.len(), |index| index + 1), test);
    }

    let (mut files, mut defined, mut left) = (Vec::new(), Vec::new(), GUESSED_BYTES);
    for &path in &paths {
        let text = tree.text(path).unwrap_or_default();
        let outline = adl_syntax::outline(path, &text).unwrap_or_default();
        let cited =
            places.iter().filter(|place| place.path == path).filter_map(|place| place.lines);
        let mut excerpts = excerpts::of(tree.class(path), &text, &outline, cited, ranking);
        let share = left / 3;
        let excerpts_only = is_guess(path) && text.len() > share && !excerpts.is_empty();
        if is_guess(path) {
            left = left.saturating_sub(if excerpts_only {
                trim(&mut excerpts, &text, share)
            } else {
                text.len()
            });
        }
        if text.len() > GUESSED_BYTES / 3 && tree.class(path) == Class::Src {
            defined
                .extend(excerpts::index(&outline, ranking).map(|names| format!("{path}: {names}")));
        }
        files.push(ContextFile { path: path.to_owned(), excerpts, excerpts_only });
    }

    let others = known().chain(ranking.paths.iter().copied()).filter(|path| !paths.contains(path));
    let allowlist = dependencies::note(ALLOWED, tree, paths.iter().copied());
    let allowlist = allowlist.map(|note| Note { required: true, ..note });
    Context {
        files,
        paths: distinct(others, MOST_PATHS).into_iter().map(str::to_owned).collect(),
        notes: allowlist.into_iter().chain(crate::note::of_lines(DEFINED, defined)).collect(),
        problems: ranking.problems.clone(),
        ..Context::default()
    }
}

fn distinct<'p>(paths: impl Iterator<Item = &'p str>, most: usize) -> Vec<&'p str> {
    let mut seen = std::collections::HashSet::new();
    paths.filter(|path| seen.insert(*path)).take(most).collect()
}

/// The first file's own test, else the best one, unless there is a test among `paths`.
fn test_for<'t>(tree: &Tree, paths: &[&str], ranking: &Ranking<'t>) -> Option<&'t str> {
    let is_test = |path: &&str| tree.class(path) == Class::Test && is_code(path);
    let tests = || ranking.paths.iter().copied().filter(is_test);
    let own = paths.first().and_then(|source| tests().find(|test| is_test_of(test, source)));
    own.or_else(|| tests().next()).filter(|_| !paths.iter().any(is_test))
}

/// Keeps the best excerpt and those that fit with it in `most` bytes, and returns their size.
fn trim(excerpts: &mut Vec<Span>, text: &[u8], most: usize) -> usize {
    let lengths: Vec<usize> =
        text.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::len).collect();
    let mut size = 0;
    excerpts.retain(|span| {
        let own: usize = lengths.iter().take(span.end as usize).skip(span.start as usize - 1).sum();
        let fits = size == 0 || size + own <= most;
        size += if fits { own } else { 0 };
        fits
    });
    size
}
