//! Orders a repository's files by how likely a text is to be about them.
//!
//! A file's score is a weighted sum of signals. The weights were fitted on real commits;
//! docs/accuracy/ranking.md has the method.

use std::collections::HashMap;

use adl_ecosystems::{Class, is_code, is_media};
use adl_git::Repo;
use adl_text::paths::{folder_of, stem_of};
use anyhow::Result;

use super::history::{self, Commit};
use super::terms::{Query, parts, words};
use crate::tree::{Entry, Tree};

const MOST_BYTES: usize = 100 << 20;
/// BM25's saturation and length normalisation.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// A file further behind the best is seldom the one, and would be paid for in every prompt.
const LIKELY_WITHIN: f32 = 4.5;
/// A longer line is data or minified code.
const LONGEST_LINE: usize = 400;

const SIDE_FOLDERS: &str = "bench benches benchmark benchmarks demo doc docs example examples samples third_party vendor www";
#[rustfmt::skip]
const DEFINING_WORDS: [&[u8]; 16] = [
    b"class", b"const", b"def", b"enum", b"export", b"fn", b"func", b"function", b"interface",
    b"internal", b"private", b"protected", b"pub", b"public", b"struct", b"type",
];

pub struct Ranking<'t> {
    /// Best first.
    pub paths: Vec<&'t str>,
    /// Those that are not tests and that score nearly as well as the best of them.
    pub likely: Vec<&'t str>,
    pub query: Query,
    /// What each term of the query is worth: its weight there, by its rarity in the repository.
    pub worth: Vec<f32>,
    pub problems: Vec<String>,
}

impl<'t> Ranking<'t> {
    pub fn of(repo: &Repo, head: &str, tree: &'t Tree, title: &str, body: &str) -> Result<Self> {
        let query = Query::of(title, body);
        let is_searched = |path: &str| {
            tree.class(path) != Class::Generated && !is_media(path) && !tree.is_changelog(path)
        };
        let mut entries: Vec<&Entry> =
            tree.entries.iter().filter(|e| is_searched(&e.path)).collect();
        entries.sort_by_cached_key(|entry| {
            (!is_code(&entry.path), tree.class(&entry.path) != Class::Src)
        });
        let (mut files, mut problems) = (Vec::new(), Vec::new());
        let scan = |entry: &'t Entry, text: Vec<u8>| {
            files.push(File::scan(entry, tree.class(&entry.path), &text, &query))
        };
        let unread = entries.len() - tree.each_text(&entries, MOST_BYTES, scan)?;
        if unread > 0 {
            problems.push(format!("{unread} files were not ranked: the limit is 100 MiB"));
        }
        let commits = history::recent(repo, head).unwrap_or_else(|error| {
            problems.push(format!("files were ranked without their history: {error:#}"));
            Vec::new()
        });

        let worth = worth(&query, &files);
        let scores = scores(&files, &commits, &query, &worth);
        let mut scored: Vec<_> =
            scores.into_iter().zip(files.iter().map(|file| file.path)).collect();
        scored.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut others =
            scored.iter().filter(|(_, path)| tree.class(path) != Class::Test).peekable();
        let least = others.peek().map_or(0.0, |(best, _)| best - LIKELY_WITHIN);
        let likely =
            others.take_while(|(score, _)| *score >= least).map(|&(_, path)| path).collect();
        let paths = scored.into_iter().map(|(_, path)| path).collect();
        Ok(Self { paths, likely, query, worth, problems })
    }
}

/// Where the query's terms stand in one file.
struct File<'t> {
    path: &'t str,
    class: Class,
    words: usize,
    /// Each term with its count.
    counts: Vec<(usize, u32)>,
    /// The terms that are whole words on a line that defines something.
    defined: Vec<usize>,
    /// The terms of each line that holds several.
    rich_lines: Vec<Vec<usize>>,
}

impl<'t> File<'t> {
    fn scan(entry: &'t Entry, class: Class, text: &[u8], query: &Query) -> Self {
        let (mut all, mut defined, mut rich_lines, mut length) = (vec![], vec![], vec![], 0);
        for line in text.split(|&byte| byte == b'\n').filter(|line| line.len() <= LONGEST_LINE) {
            let before = all.len();
            for word in words(line) {
                length += 1;
                query.each_in_word(word, |term| all.push(term));
            }
            let found = &all[before..];
            if !found.is_empty() && words(line).take(2).any(|word| DEFINING_WORDS.contains(&word)) {
                defined.extend(declared(line).filter_map(|word| query.whole(word)));
            }
            if found.len() > 1 {
                rich_lines.push(distinct(found.to_vec()));
            }
        }
        all.sort_unstable();
        let counts = all.chunk_by(PartialEq::eq).map(|run| (run[0], run.len() as u32)).collect();
        let (defined, rich_lines) = (distinct(defined), distinct(rich_lines));
        Self { path: &entry.path, class, words: length, counts, defined, rich_lines }
    }
}

/// The words of a declaration before its parameters or its value.
fn declared(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    // A Go method's name follows its receiver.
    let receiver =
        line.strip_prefix(b"func (").and_then(|rest| rest.splitn(2, |&b| b == b')').last());
    let head = receiver.unwrap_or(line).split(|byte| b"(={".contains(byte)).next();
    words(head.unwrap_or_default())
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

fn worth(query: &Query, files: &[File]) -> Vec<f32> {
    let holders = files.iter().flat_map(|file| file.counts.iter().map(|&(term, _)| term));
    by_rarity(query, holders, files.len())
}

/// Each term's weight times its inverse frequency among `total` texts, given one item for each
/// text that holds it.
fn by_rarity(query: &Query, holders: impl Iterator<Item = usize>, total: usize) -> Vec<f32> {
    let mut held = vec![0.0; query.weights.len()];
    holders.for_each(|term| held[term] += 1.0);
    let rarity = |held: f32| (1.0 + (total as f32 - held + 0.5) / (held + 0.5)).ln();
    held.into_iter().zip(&query.weights).map(|(held, weight)| weight * rarity(held)).collect()
}

fn scores(files: &[File], commits: &[Commit], query: &Query, worth: &[f32]) -> Vec<f32> {
    let sum = |terms: &[usize]| terms.iter().map(|&term| worth[term]).sum::<f32>();
    let mean_words = files.iter().map(|file| file.words).sum::<usize>() as f32 / files.len() as f32;
    let text = |file: &File| {
        let damping = K1 * (1.0 - B + B * file.words as f32 / mean_words.max(1.0));
        let each =
            |&(term, count): &(usize, u32)| worth[term] * count as f32 / (count as f32 + damping);
        file.counts.iter().map(each).sum()
    };
    let best_line = |file: &File| file.rich_lines.iter().map(|line| sum(line)).fold(0.0, f32::max);
    let in_paths = |part: fn(&str) -> &str| {
        let terms: Vec<_> = files.iter().map(|f| query.terms_in(part(f.path).as_bytes())).collect();
        let worth = by_rarity(query, terms.iter().flatten().copied(), files.len());
        terms.iter().map(|terms| terms.iter().map(|&term| worth[term]).sum()).collect()
    };
    let name_share = |file: &File| {
        let name: Vec<_> = words(stem_of(file.path).as_bytes()).flat_map(parts).collect();
        let named = name.iter().filter(|part| query.whole(part).is_some()).count();
        named as f32 / name.len().max(1) as f32
    };
    let is_aside = |file: &File| {
        file.path.split('/').any(|folder| SIDE_FOLDERS.split(' ').any(|side| side == folder))
    };
    let past = Past::of(commits, query);
    let of_past =
        |map: &HashMap<&str, f32>, file: &File| map.get(file.path).copied().unwrap_or(0.0);
    let each = |signal: &dyn Fn(&File) -> f32| files.iter().map(signal).collect::<Vec<f32>>();

    let signals = [
        (3.3, relative(each(&text), files)),
        (1.6, relative(each(&best_line), files)),
        (0.6, relative(each(&|file| sum(&file.defined)), files)),
        (0.7, relative(in_paths(stem_of), files)),
        (1.0, each(&name_share)),
        (1.9, relative(in_paths(folder_of), files)),
        (1.5, relative(each(&|file| of_past(&past.likeness, file)), files)),
        (0.4, each(&|file| of_past(&past.changes, file).ln_1p())),
        (-1.0, each(&|file| f32::from(is_aside(file)))),
        (-5.0, each(&|file| f32::from(!is_code(file.path)))),
    ];
    let score = |index| signals.iter().map(|(weight, values)| weight * values[index]).sum();
    (0..files.len()).map(|index: usize| score(index)).collect()
}

/// Scales a signal so that the best source file has 1, and caps the other files just above it.
fn relative(values: Vec<f32>, files: &[File]) -> Vec<f32> {
    let sources = values.iter().zip(files).filter(|(value, _)| **value > 0.0);
    let best = sources.fold(f32::EPSILON, |best, (&value, file)| {
        let raises = value > best && is_code(file.path) && file.class == Class::Src;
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
