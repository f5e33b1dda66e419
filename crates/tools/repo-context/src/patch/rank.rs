//! Orders a repository's files by how likely a text is to be about them.

use std::collections::HashMap;

use adl_ecosystems::{Class, is_code, is_media, subject_of};
use adl_git::Repo;
use adl_text::paths::{folder_of, stem_of};
use anyhow::Result;

use super::history::{self, Commit};
use super::named::{self, Clue};
use super::query::Query;
use super::scan::File;
use super::signals::{self, Signal, rarity, saturation, tally};
use super::terms::Key;
use crate::tree::{Entry, Tree};

const MOST_BYTES: usize = 100 << 20;
const SIDE_FOLDERS: &str = "bench benches benchmark benchmarks demo doc docs example examples samples third_party vendor www";

/// The names that the likeliest code uses, each with the chance of that code.
pub type Leads = HashMap<Key, f32>;

pub struct Ranking<'t> {
    pub query: Query,
    pub clues: Vec<Clue<'t>>,
    /// What each term of the query is worth: its weight there, by its rarity in the repository.
    pub worth: Vec<f32>,
    /// Each phrase's worth is shared among the files that hold it.
    pub phrase_worth: Vec<f32>,
    pub problems: Vec<String>,
    files: Vec<File<'t>>,
    /// How many source files define each name.
    definers: HashMap<Key, f32>,
    scores: Vec<f32>,
}

impl<'t> Ranking<'t> {
    pub fn of(repo: &Repo, head: &str, tree: &'t Tree, title: &str, body: &str) -> Result<Self> {
        let query = Query::of(title, body);
        let clues = named::clues(tree, &format!("{title}\n{body}"));
        let is_named = |path: &str| clues.iter().any(|clue| clue.path == path);
        let is_searched = |path: &str| {
            is_named(path)
                || tree.class(path) != Class::Generated
                    && !is_media(path)
                    && !tree.is_changelog(path)
        };
        let mut entries: Vec<&Entry> =
            tree.entries.iter().filter(|e| is_searched(&e.path)).collect();
        entries.sort_by_cached_key(|Entry { path, .. }| {
            (!is_named(path), !is_code(path), tree.class(path) != Class::Src)
        });
        let (mut files, mut problems) = (Vec::new(), Vec::new());
        let scan = |entry: &'t Entry, text: Vec<u8>| {
            files.push(File::scan(&entry.path, tree.class(&entry.path), &text, &query))
        };
        let (read, commits) = std::thread::scope(|scope| {
            let commits = scope.spawn(|| history::recent(repo, head));
            (tree.each_text(&entries, MOST_BYTES, scan), commits.join())
        });
        let unread = entries.len() - read?;
        if unread > 0 {
            problems.push(format!("{unread} files were not ranked: the limit is 100 MiB"));
        }
        let commits = commits.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let commits = commits.unwrap_or_else(|error| {
            problems.push(format!("files were ranked without their history: {error:#}"));
            Vec::new()
        });

        let terms = files.iter().flat_map(|file| file.counts.iter().map(|&(term, _)| term));
        let worth = by_rarity(&query, terms, files.len());
        let sources = || files.iter().filter(|file| is_source(file));
        let phrases = sources().flat_map(|file| file.phrases.iter().copied());
        let holders = tally(phrases, query.phrases.len());
        let phrase_worth = holders.into_iter().map(|held| held.max(1.0).recip()).collect();
        let mut definers = HashMap::new();
        for &name in sources().flat_map(|file| &file.names) {
            *definers.entry(name).or_default() += 1.0;
        }
        let scores = Vec::new();
        let mut ranking =
            Self { query, clues, worth, phrase_worth, problems, files, definers, scores };
        ranking.scores = signals::scores(&ranking.signals(&commits));
        Ok(ranking)
    }

    /// Every path with its score, best first.
    pub fn scored(&self) -> Vec<(&'t str, f32)> {
        let paths = self.files.iter().map(|file| file.path);
        let mut scored: Vec<_> = paths.zip(self.scores.iter().copied()).collect();
        scored.sort_by(|one, other| other.1.total_cmp(&one.1));
        scored
    }

    /// Raises the files that define what the likeliest code calls, imports or extends.
    pub fn follow(&mut self, leads: &Leads) {
        const WEIGHT: f32 = 0.5;
        let led = |name: &Key| leads.get(name).map(|chance| chance * self.uniqueness(*name));
        let values =
            self.files.iter().map(|file| file.names.iter().filter_map(led).sum::<f32>().sqrt());
        let values = relative(values.collect(), &self.files);
        self.scores.iter_mut().zip(values).for_each(|(score, value)| *score += WEIGHT * value);
    }

    /// 1 for a name that one file defines, 1/2 if two do, and so on.
    pub fn uniqueness(&self, name: Key) -> f32 {
        self.definers.get(&name).map_or(1.0, |files| files.recip())
    }

    fn signals(&self, commits: &[Commit]) -> Vec<Signal> {
        let Self { query, worth, files, .. } = self;
        let each = |signal: &dyn Fn(&File) -> f32| files.iter().map(signal).collect::<Vec<f32>>();
        let scaled = |signal: &dyn Fn(&File) -> f32| relative(each(signal), files);
        let sum = |terms: &[usize]| terms.iter().map(|&term| worth[term]).sum::<f32>();
        let best = |texts: &[Vec<usize>]| texts.iter().map(|terms| sum(terms)).fold(0.0, f32::max);
        let in_title = |terms: &Vec<usize>| -> f32 {
            terms.iter().filter(|&&term| query.in_title[term]).map(|&term| worth[term]).sum()
        };
        let mean_words =
            files.iter().map(|file| file.words).sum::<usize>() as f32 / files.len() as f32;
        let text = |file: &File, only_title: bool| -> f32 {
            let counts =
                file.counts.iter().filter(|(term, _)| !only_title || query.in_title[*term]);
            counts
                .map(|&(term, count)| worth[term] * saturation(count, file.words, mean_words))
                .sum()
        };
        let in_paths = |part: fn(&str) -> &str| {
            let terms: Vec<_> =
                files.iter().map(|file| query.terms_in(part(file.path).as_bytes())).collect();
            let worth = by_rarity(query, terms.iter().flatten().copied(), files.len());
            let sums = terms.iter().map(|terms| terms.iter().map(|&term| worth[term]).sum());
            relative(sums.collect(), files)
        };
        let quoted =
            |file: &File| file.phrases.iter().map(|&it| self.phrase_worth[it]).sum::<f32>();
        let defines = |file: &File, only_title: bool| -> f32 {
            let named = file.names.iter().filter_map(|&name| Some((name, query.naming(name)?)));
            let named = named.filter(|(_, naming)| !only_title || naming.in_title);
            named.map(|(name, naming)| naming.strength() * self.uniqueness(name)).sum()
        };
        let clue = |file: &File, value: fn(&Clue) -> f32| {
            self.clues.iter().filter(|clue| clue.path == file.path).map(value).fold(0.0, f32::max)
        };
        // A test uses the code as an issue's sample does.
        let mut by_tests: HashMap<String, f32> = HashMap::new();
        for test in files.iter().filter(|file| file.class == Class::Test && is_code(file.path)) {
            let best = by_tests.entry(subject_of(test.path)).or_default();
            *best = best.max(text(test, false));
        }
        let tested = scaled(&|file| by_tests.get(&subject_of(file.path)).copied().unwrap_or(0.0));
        let is_aside = |file: &File| {
            file.path.split('/').any(|folder| SIDE_FOLDERS.split(' ').any(|side| side == folder))
        };
        let past = Past::of(commits, query);
        let of_past =
            |map: &HashMap<&str, f32>, file: &File| map.get(file.path).copied().unwrap_or(0.0);

        vec![
            (1.7, scaled(&|file| text(file, false))),
            (1.5, scaled(&|file| text(file, true))),
            (0.9, scaled(&|file| best(&file.rich_lines))),
            (1.4, scaled(&|file| best(&file.passages))),
            (0.4, each(&|file| quoted(file).ln_1p())),
            (0.4, scaled(&|file| sum(&file.defined))),
            (0.6, scaled(&|file| file.declarations.iter().map(in_title).fold(0.0, f32::max))),
            (0.9, each(&|file| defines(file, false).ln_1p())),
            (0.7, each(&|file| defines(file, true).ln_1p())),
            (0.3, in_paths(stem_of)),
            (0.7, each(&|file| query.share_of(stem_of(file.path)))),
            (1.5, in_paths(folder_of)),
            (2.5, each(&|file| clue(file, |clue| f32::from(clue.frame.is_none())))),
            (
                1.7,
                each(&|file| clue(file, |clue| clue.frame.as_ref().map_or(0.0, |it| it.nearness))),
            ),
            (0.6, tested.into_iter().map(|value| value * value).collect()),
            (1.2, scaled(&|file| of_past(&past.likeness, file))),
            (0.3, each(&|file| of_past(&past.changes, file).ln_1p())),
            (-0.1, each(&|file| (file.words as f32).ln_1p())),
            (-1.3, each(&|file| f32::from(is_aside(file)))),
            (-3.0, each(&|file| f32::from(file.class != Class::Test && file.is_mostly_tests))),
            (-5.0, each(&|file| f32::from(!is_code(file.path)))),
        ]
    }
}

fn is_source(file: &File) -> bool {
    file.class == Class::Src && is_code(file.path)
}

/// Each term's weight times its inverse frequency among `total` texts, given one item for each
/// text that holds it.
fn by_rarity(query: &Query, holders: impl Iterator<Item = usize>, total: usize) -> Vec<f32> {
    let held = tally(holders, query.weights.len());
    held.into_iter()
        .zip(&query.weights)
        .map(|(held, weight)| weight * rarity(held, total))
        .collect()
}

/// Scales a signal so that the best source file has 1, and caps the other files just above it.
fn relative(values: Vec<f32>, files: &[File]) -> Vec<f32> {
    let sources = values.iter().zip(files).filter(|(value, _)| **value > 0.0);
    let best = sources.fold(f32::EPSILON, |best, (&value, file)| {
        let raises = value > best && is_source(file);
        if raises { value } else { best }
    });
    values.into_iter().map(|value| (value / best).min(1.5)).collect()
}

/// What history says of each path.
#[derive(Default)]
struct Past<'c> {
    /// How like the query the subjects of its commits are.
    likeness: HashMap<&'c str, f32>,
    /// How often it has changed, with recent commits counting for more.
    changes: HashMap<&'c str, f32>,
}

impl<'c> Past<'c> {
    fn of(commits: &'c [Commit], query: &Query) -> Self {
        const HALF_WEIGHT_AGE: f32 = 50.0;
        let terms: Vec<_> = commits.iter().map(|commit| query.terms_in(&commit.subject)).collect();
        let worth = by_rarity(query, terms.iter().flatten().copied(), commits.len());
        let mut past = Self::default();
        for (age, (commit, terms)) in commits.iter().zip(&terms).enumerate() {
            let likeness: f32 = terms.iter().map(|&term| worth[term]).sum();
            let focus = (commit.paths.len() as f32).sqrt().recip();
            for path in &commit.paths {
                *past.likeness.entry(path).or_default() += likeness.powi(2) * focus;
                *past.changes.entry(path).or_default() +=
                    1.0 / (1.0 + age as f32 / HALF_WEIGHT_AGE);
            }
        }
        past.likeness.values_mut().for_each(|likeness| *likeness = likeness.sqrt());
        past
    }
}
