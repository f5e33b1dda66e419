//! Resolves conflicts with no model. Whatever a resolver offers is checked here before it counts.

mod entries;
mod imports;
pub mod mergiraf;
mod union;
mod whitespace;

use crate::hunks::{Conflicted, Part, Sides};
use crate::lines::Account;

/// Comparing larger hunks would take time that grows with the square of their size.
const MOST_HUNK_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Changelog,
    Index,
    Other,
}

pub struct File<'a> {
    pub path: &'a str,
    pub kind: Kind,
    /// The three whole versions.
    pub versions: &'a Sides,
}

/// Settles the conflicts that can be, and names the resolvers that did it.
pub fn settle(file: &File, conflicted: &Conflicted) -> (Conflicted, Vec<&'static str>) {
    let (mut settled, mut used) = (conflicted.clone(), Vec::new());
    let imports = std::cell::LazyCell::new(|| imports::Imports::of(file.path, file.versions));
    for part in &mut settled.parts {
        let Part::Conflict(sides) = part else { continue };
        if sides.ours.len() + sides.base.len() + sides.theirs.len() > MOST_HUNK_BYTES {
            continue;
        }
        let same = whitespace::resolve(file.path, sides).map(|text| ("whitespace", text));
        let offered = same.or_else(|| match file.kind {
            Kind::Changelog => Some(("changelog", entries::resolve(sides)?)),
            Kind::Index => Some(("index", entries::resolve_list(sides)?)),
            Kind::Other => Some(("imports", imports.resolve(sides)?)),
        });
        if let Some((name, text)) = offered.filter(|(_, text)| Account::of(sides, text).is_exact())
        {
            *part = Part::Settled(text);
            used.push(name);
        }
    }
    // Open conflicts are read as ours, so that the rest can be checked in place.
    let text = settled.join(|sides| sides.ours.clone());
    let is_whole = settled.conflicts().next().is_none();
    let holds = match file.kind {
        _ if used.is_empty() => true,
        Kind::Other => !is_whole || is_sound(file, &text),
        _ => {
            entries::stay_in_their_sections(file.versions, &text)
                && (!is_whole || is_sound(file, &text))
        }
    };
    used.sort_unstable();
    used.dedup();
    if holds { (settled, used) } else { (conflicted.clone(), Vec::new()) }
}

/// No line is lost or invented, and it parses.
pub fn is_sound(file: &File, text: &str) -> bool {
    Account::of(file.versions, text).is_exact()
        && new_syntax_error(file.path, file.versions, text).is_none()
}

/// A grammar may not know all of a language, so errors count only beyond those of the two sides.
pub fn new_syntax_error(path: &str, versions: &Sides, text: &str) -> Option<String> {
    let errors = |text: &str| adl_syntax::syntax_errors(path, text.as_bytes()).unwrap_or_default();
    let found = errors(text);
    let first = found.first()?;
    (found.len() > errors(&versions.ours).len().max(errors(&versions.theirs).len()))
        .then(|| format!("line {}: {}", first.lines.start, first.message))
}
