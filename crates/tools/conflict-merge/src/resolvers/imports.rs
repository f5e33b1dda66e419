//! Import lists to which both sides added.

use std::collections::{HashMap, HashSet};

use adl_syntax::ImportStyle;

use super::union::{self, Lines};
use crate::hunks::Sides;

/// Every line of the three versions that is one whole import, or one member of a longer one.
pub(super) struct Imports<'a>(HashMap<&'a str, Line>);

struct Line {
    is_member: bool,
    /// The module and the names, which no other new line may bring in again.
    brings: HashSet<String>,
}

impl<'a> Imports<'a> {
    pub fn of(path: &str, versions: &'a Sides) -> Self {
        let mut known = HashMap::new();
        let Sides { ours, base, theirs } = versions;
        for text in [ours, base, theirs] {
            let Ok(outline) = adl_syntax::outline(path, text.as_bytes()) else { continue };
            let lines: Lines = text.lines().collect();
            let mut read = HashSet::new();
            for import in &outline.imports {
                let span = import.lines.start.saturating_sub(1)..import.lines.end;
                match lines.get(span.clone()).unwrap_or_default() {
                    [line] if import.style != ImportStyle::Call || is_plain_require(line) => {
                        let entry = Line { is_member: false, brings: HashSet::new() };
                        let brings = &mut known.entry(line.trim()).or_insert(entry).brings;
                        brings.extend(import.names.iter().cloned().chain([import.module.clone()]));
                        brings.extend(bound_name(line));
                    }
                    [_, members @ .., _]
                        if import.style == ImportStyle::Statement && read.insert(span) =>
                    {
                        for line in members.iter().map(|line| line.trim()) {
                            if line.ends_with([',', '"']) && !line.contains(['{', '}']) {
                                let names =
                                    line.split(',').map(str::trim).filter(|name| !name.is_empty());
                                let brings = names.map(String::from).collect();
                                known.insert(line, Line { is_member: true, brings });
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
        Self(known)
    }

    pub fn resolve(&self, sides: &Sides) -> Option<String> {
        let written = |text| str::lines(text).map(str::trim).filter(|line| !line.is_empty());
        let [ours, base, theirs] = [&sides.ours, &sides.base, &sides.theirs]
            .map(|text| written(text).collect::<HashSet<_>>());
        // One side's new code may need the very import that the other side removed.
        if !base.is_subset(&ours) || !base.is_subset(&theirs) {
            return None;
        }
        let all = ours.iter().chain(&base).chain(&theirs);
        let kinds: Option<HashSet<bool>> =
            all.map(|line| Some(self.0.get(line)?.is_member)).collect();
        let new_in = |side: &HashSet<&str>, other: &HashSet<&str>| -> HashSet<&String> {
            let new = side.iter().filter(|line| !base.contains(*line) && !other.contains(*line));
            new.filter_map(|line| self.0.get(*line)).flat_map(|line| &line.brings).collect()
        };
        if kinds?.len() != 1 || !new_in(&ours, &theirs).is_disjoint(&new_in(&theirs, &ours)) {
            return None;
        }
        let merged = union::merge(sides, |ours, theirs| {
            let mut lines = union::interleave(theirs, ours);
            let has_gap = lines.iter().any(|line| line.trim().is_empty());
            if !has_gap && ours.is_sorted() && theirs.is_sorted() {
                lines.sort_unstable();
            }
            Some(lines)
        })?;
        let mut seen = HashSet::new();
        let is_each_once =
            merged.lines().all(|line| line.trim().is_empty() || seen.insert(line.trim()));
        is_each_once.then_some(merged)
    }
}

fn is_plain_require(line: &str) -> bool {
    bound_name(line).is_some() && line.contains("= require(") && line.matches('(').count() == 1
}

/// The variable of `const name = …`.
fn bound_name(line: &str) -> Option<String> {
    let (keyword, rest) = line.split_once(' ')?;
    let name = rest.split_once('=')?.0.trim();
    ["const", "let", "var"].contains(&keyword).then(|| name.to_owned())
}
