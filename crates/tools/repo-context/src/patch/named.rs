//! The files that a text names: as paths, in stack traces or in links.

use std::collections::HashMap;

use adl_dossier::Span;
use adl_text::paths::{extension_of, name_of};

use super::terms::{Key, exact, words};
use crate::tree::Tree;

/// A name that fits more files than this names none of them.
const MOST_MATCHES: usize = 2;
/// A longer stack is a recursion.
const MOST_CLUES: usize = 200;
/// How much of a stack frame's line can hold its function's name.
const FRAME_BYTES: usize = 400;

pub struct Place {
    pub path: String,
    pub lines: Option<Span>,
}

impl Place {
    pub fn at(path: &str, line: Option<u32>) -> Self {
        Self { path: path.to_owned(), lines: line.map(|line| Span { start: line, end: line }) }
    }
}

/// A file that a text names. It is often only an example or a test, so it is ranked with the rest.
pub struct Clue<'t> {
    pub path: &'t str,
    pub line: Option<u32>,
    pub frame: Option<Frame>,
}

/// A line of a stack trace. Its number may be another version's, so its words count too.
pub struct Frame {
    /// 1 where the failure arose, 1/2 for its caller, and so on.
    pub nearness: f32,
    pub words: Vec<Key>,
}

/// A word that may be a path.
struct Mention<'t> {
    path: String,
    line: Option<u32>,
    in_link: bool,
    /// The rest of its line, on either side.
    before: &'t str,
    after: &'t str,
}

/// The files that `text` names, in the order in which it does.
pub fn clues<'t>(tree: &'t Tree, text: &str) -> Vec<Clue<'t>> {
    let index = Index::of(tree);
    let mut clues = Vec::new();
    for mention in mentions(text).filter(|mention| mention.path.contains(['.', '/'])) {
        let Mention { line, before, after, .. } = mention;
        // A notebook's frame has no number.
        let is_frame = !mention.in_link && (line.is_some() || after.starts_with(" in "));
        for path in index.resolve(&mention.path) {
            let around = before.as_bytes().rchunks(FRAME_BYTES).take(1);
            let around = around.chain(after.as_bytes().chunks(FRAME_BYTES).take(1));
            let frame =
                || Frame { nearness: 0.0, words: around.flat_map(words).map(exact).collect() };
            clues.push(Clue { path, line, frame: is_frame.then(frame) });
        }
        if clues.len() >= MOST_CLUES {
            break;
        }
    }
    // Python prints the failure last, and the others first.
    let frames = clues.iter_mut().filter_map(|clue| Some((clue.path, clue.frame.as_mut()?)));
    let (python, others): (Vec<_>, Vec<_>) = frames.partition(|(path, _)| path.ends_with(".py"));
    for (depth, (_, frame)) in
        python.into_iter().rev().enumerate().chain(others.into_iter().enumerate())
    {
        frame.nearness = 1.0 / (1 + depth) as f32;
    }
    clues
}

/// The paths that an issue needs, when every one of them is protected.
pub fn unwritable(tree: &Tree, text: &str, is_protected: impl Fn(&str) -> bool) -> Vec<String> {
    let index = Index::of(tree);
    let exists = |path: &str| tree.get(path).is_some() || !tree.under(path).is_empty();
    let mut needed: Vec<String> = Vec::new();
    for Mention { path, .. } in mentions(text).filter(|mention| !mention.in_link) {
        let path = path.trim_start_matches("./").trim_matches('/');
        let dotted = format!(".{path}");
        if path.contains('/') && exists(&dotted) && !exists(path) {
            needed.push(dotted);
        } else if path.contains('/') && (exists(path) || has_extension(path)) {
            needed.push(path.to_owned());
        } else if path.contains('.') {
            needed.extend(index.resolve(path).into_iter().map(str::to_owned));
        }
    }
    needed.sort();
    needed.dedup();
    let nested = needed.iter().filter(|path| path.contains('/'));
    let short_forms: Vec<String> = nested.map(|path| name_of(path).to_owned()).collect();
    needed.retain(|path| path != "CHANGELOG.md" && !short_forms.contains(path));
    if needed.iter().all(|path| is_protected(path)) { needed } else { Vec::new() }
}

fn has_extension(path: &str) -> bool {
    extension_of(path).starts_with(|first: char| first.is_ascii_alphabetic())
}

fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    text.lines().flat_map(mentions_in)
}

fn mentions_in(text: &str) -> impl Iterator<Item = Mention<'_>> {
    // Scripts from here on put no space around a path.
    const FIRST_CJK: char = '\u{2e80}';
    let in_path = |c: char| (c.is_alphanumeric() && c < FIRST_CJK) || "._-/\\@+".contains(c);
    let mut rest = text;
    std::iter::from_fn(move || {
        let (before, word) = rest.split_at(rest.find(in_path)?);
        let (word, after) = word.split_at(word.find(|c| !in_path(c)).unwrap_or(word.len()));
        rest = after;
        // How Python, .NET, the TypeScript compiler, a link and everything else give a line.
        let leads = ["\", line ", ":line ", "(", "#L", ":"];
        let line = leads.iter().find_map(|lead| number(after.strip_prefix(lead)?));
        let in_link = before.ends_with(':') && word.starts_with("//");
        let before = &text[..text.len() - word.len() - after.len()];
        let path = word.trim_end_matches('.').replace('\\', "/");
        Some(Mention { path, line, in_link, before, after })
    })
}

fn number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The tree's paths by their last part.
struct Index<'t>(HashMap<&'t str, Vec<&'t str>>);

impl<'t> Index<'t> {
    fn of(tree: &'t Tree) -> Self {
        let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
        for entry in &tree.entries {
            by_name.entry(name_of(&entry.path)).or_default().push(&entry.path);
        }
        Self(by_name)
    }

    /// The paths that end most like `written`, which may start in someone's home folder.
    fn resolve(&self, written: &str) -> Vec<&'t str> {
        let written = written.trim_start_matches("./");
        let namesakes = self.0.get(name_of(written)).map_or(&[][..], Vec::as_slice);
        if let Some(exact) = namesakes.iter().find(|path| **path == written) {
            return vec![exact];
        }
        let shared = |path: &str| {
            path.rsplit('/').zip(written.rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        let most = namesakes.iter().map(|path| shared(path)).max().unwrap_or(0);
        let is_a_library = written.contains("node_modules/") || written.contains("-packages/");
        let mut best: Vec<&str> = namesakes.iter().copied().filter(|p| shared(p) == most).collect();
        if most == 1 && written.contains('/') {
            // The folders disagree, which only a file at the root can explain.
            best.retain(|path| !path.contains('/') && !is_a_library);
        }
        if best.len() > MOST_MATCHES { Vec::new() } else { best }
    }
}
