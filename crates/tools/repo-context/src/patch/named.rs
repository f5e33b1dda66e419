//! The files that a text names: as paths, in stack traces or in links.

use std::collections::HashMap;

use adl_dossier::Span;
use adl_text::paths::{extension_of, name_of};

use crate::tree::Tree;

/// A name that fits more files than this names none of them.
const MOST_MATCHES: usize = 2;
/// The rest of a long stack trace is the framework's.
const MOST_FILES: usize = 8;

pub struct Place {
    pub path: String,
    pub lines: Option<Span>,
}

impl Place {
    pub fn at(path: &str, line: Option<u32>) -> Self {
        Self { path: path.to_owned(), lines: line.map(|line| Span { start: line, end: line }) }
    }
}

/// A word that may be a path.
struct Mention {
    path: String,
    line: Option<u32>,
    in_link: bool,
}

/// The files that `text` names, in the order in which it does.
pub fn places(tree: &Tree, text: &str) -> Vec<Place> {
    let index = Index::of(tree);
    let (mut places, mut files) = (Vec::new(), Vec::new());
    for mention in mentions(text).filter(|mention| mention.path.contains(['.', '/'])) {
        for path in index.resolve(&mention.path) {
            if !files.contains(&path) && files.len() < MOST_FILES {
                files.push(path);
            }
            if files.contains(&path) {
                places.push(Place::at(path, mention.line));
            }
        }
    }
    places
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

fn mentions(text: &str) -> impl Iterator<Item = Mention> {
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
        Some(Mention { path: word.trim_end_matches('.').replace('\\', "/"), line, in_link })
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
