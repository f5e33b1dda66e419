//! The two versions of a changed file.
//!
//! Most of a file is the bodies of functions that the change does not touch, and they are left
//! unparsed. That reading stands only if what was left out cannot matter; at any doubt, and at any
//! syntax error, both versions are parsed whole.

use std::collections::HashMap;
use std::ops::Range;

use adl_diff::{FileDiff, LineKind};
use tree_sitter::{InputEdit, Point, Tree};

use crate::folds::{self, Fold, Rows};
use crate::parse;
use crate::reader::Caller;
use crate::{Language, Outline, Unreadable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// The definitions that the change touches, and the inline tests on changed lines.
    Edits,
    /// Also the imports, and every definition that the change could hide from callers.
    Definitions,
    /// Also every test case that the change removes, skips, focuses or leaves with no assertion.
    /// Cases and assertions that it cannot have harmed may be left out of both outlines.
    Cases,
}

impl Wanted {
    /// Whether the members of an untouched type may be left out. Except in Python, a line
    /// elsewhere in the file can hide them from callers.
    pub(crate) fn spares_members(self, language: Language) -> bool {
        self == Self::Edits || self == Self::Definitions && language == Language::Python
    }
}

/// The facts about the file before and after `diff`. Text blocks are those on changed lines at least.
pub fn outline_change(
    diff: &FileDiff,
    [old, new]: [&[u8]; 2],
    wanted: Wanted,
) -> Result<(Outline, Outline), Unreadable> {
    let language = Language::of(diff.path()).ok_or(Unreadable::UnknownLanguage)?;
    let texts = (parse::source(language, old)?, parse::source(language, new)?);
    let sides =
        Sides { language, old: Rows::of(&texts.0), new: Rows::of(&texts.1), kept: Kept::by(diff) };
    // Under another name, every case of the file may be lost or new.
    let folds = match wanted == Wanted::Cases && diff.former_path().is_some() {
        true => Vec::new(),
        false => folds::find(language, &sides.old, wanted, |rows| sides.kept.moved(rows).is_some()),
    };
    let read = match sides.read(&folds, wanted) {
        Err(Doubt::Folds) => sides.read(&[], wanted),
        read => read,
    };
    read.or_else(|_| {
        let plain = |source| crate::outline(diff.path(), source);
        let (old, new) = rayon::join(|| plain(old), || plain(new));
        Ok((old?, new?))
    })
}

enum Doubt {
    /// Left for a plain parse, since how tree-sitter recovers depends on what it reused.
    Syntax,
    /// What was left out may matter.
    Folds,
}

struct Sides<'t> {
    language: Language,
    old: Rows<'t>,
    new: Rows<'t>,
    kept: Kept,
}

impl Sides<'_> {
    fn read(&self, old_folds: &[Fold], wanted: Wanted) -> Result<(Outline, Outline), Doubt> {
        let Self { language, old, new, kept } = self;
        let moved = |fold: &Fold| Some(Fold { rows: kept.moved(fold.rows.clone())?, ..*fold });
        let new_folds: Vec<Fold> = old_folds.iter().filter_map(moved).collect();
        let parse = |rows: &Rows, folds, earlier: Option<&Tree>| {
            parse::parts(*language, rows.text, &unfolded(rows, folds), earlier).ok_or(Doubt::Syntax)
        };
        let old_tree = parse(old, old_folds, None)?;
        let edited = kept.edited(&old_tree, old, new).ok_or(Doubt::Syntax)?;
        let (old_openers, new_openers) = (openers(old, old_folds), openers(new, &new_folds));
        let (new_folds, new_openers) = (&new_folds, &new_openers);
        let (after, before) = rayon::join(
            move || {
                let tree = parse(new, new_folds, Some(&edited))?;
                Ok(language.read(new.text, tree.root_node(), new_openers))
            },
            || language.read(old.text, old_tree.root_node(), &old_openers),
        );
        let after = after?;
        let may_hold_members = wanted.spares_members(*language);
        let is_sound = || {
            let mut settings = before.settings.iter().zip(&after.settings);
            settings.len() == old_openers.len()
                && settings.all(|(old, new)| {
                    (may_hold_members || old.place.in_function)
                        && if wanted == Wanted::Cases { old == new } else { old.place == new.place }
                })
                && before.outline.errors.is_empty()
                && after.outline.errors.is_empty()
                && (wanted != Wanted::Cases || harms_no_case(&before.callers(), &after.callers()))
        };
        match old_folds.is_empty() || is_sound() {
            true => Ok((before.outline, after.outline)),
            false => Err(Doubt::Folds),
        }
    }
}

/// Each stretch of old rows that the change keeps, with the row at which it now starts.
struct Kept(Vec<(Range<usize>, usize)>);

impl Kept {
    fn by(diff: &FileDiff) -> Self {
        let (mut stretches, mut from) = (Vec::new(), (0, 0));
        for hunk in &diff.hunks {
            // Only the old side's numbers were checked when the hunks were applied.
            let mut old = (hunk.old_start.saturating_sub(hunk.old_len.min(1)) as usize).max(from.0);
            let mut new = from.1 + (old - from.0);
            for kind in hunk.lines().map(|line| line.kind) {
                let end = old;
                old += usize::from(kind != LineKind::Added);
                new += usize::from(kind != LineKind::Removed);
                if kind != LineKind::Context {
                    stretches.extend((from.0 < end).then_some((from.0..end, from.1)));
                    from = (old, new);
                }
            }
        }
        stretches.push((from.0..usize::MAX, from.1));
        Self(stretches)
    }

    /// Where these old rows are now, if nothing among them has changed.
    fn moved(&self, rows: Range<usize>) -> Option<Range<usize>> {
        let (kept, now) = self.0.get(self.0.partition_point(|(kept, _)| kept.end < rows.end))?;
        let start = now + rows.start.checked_sub(kept.start)?;
        Some(start..start + rows.len())
    }

    /// The old tree, told of each change. `None` if the diff does not lead from `old` to `new`.
    fn edited(&self, tree: &Tree, old: &Rows, new: &Rows) -> Option<Tree> {
        let (mut tree, mut from) = (tree.clone(), (0, 0));
        for (kept, now) in &self.0 {
            let (removed, added) = (old.text_of(from.0..kept.start), new.text_of(from.1..*now));
            let (start_byte, row) = (new.start(from.1), from.1);
            if !(removed.is_empty() && added.is_empty()) {
                tree.edit(&InputEdit {
                    start_byte,
                    old_end_byte: start_byte + removed.len(),
                    new_end_byte: start_byte + added.len(),
                    start_position: Point::new(row, 0),
                    old_end_position: end_of(removed, row),
                    new_end_position: end_of(added, row),
                });
            }
            from = (kept.end, now.saturating_add(kept.len()));
            if old.text_of(kept.clone()) != new.text_of(*now..from.1) {
                return None;
            }
        }
        Some(tree)
    }
}

/// Where a text ends that starts at the beginning of `row`.
fn end_of(text: &str, row: usize) -> Point {
    let line_start = text.rfind('\n').map_or(0, |newline| newline + 1);
    Point::new(row + memchr::memchr_iter(b'\n', text.as_bytes()).count(), text.len() - line_start)
}

fn openers(rows: &Rows, folds: &[Fold]) -> Vec<usize> {
    folds
        .iter()
        .filter(|fold| fold.is_body)
        .map(|fold| rows.last_mark(fold.rows.start - 1))
        .collect()
}

fn unfolded(rows: &Rows, folds: &[Fold]) -> Vec<tree_sitter::Range> {
    let starts = std::iter::once(0).chain(folds.iter().map(|fold| fold.rows.end));
    let ends = folds.iter().map(|fold| (fold.rows.start, Point::new(fold.rows.start, 0)));
    let ends = ends.chain([(rows.count(), end_of(rows.text, 0))]);
    let part = |(start, (end, end_point))| tree_sitter::Range {
        start_byte: rows.start(start),
        end_byte: rows.start(end),
        start_point: Point::new(start, 0),
        end_point,
    };
    starts.zip(ends).map(part).collect()
}

#[derive(PartialEq, Eq, Hash)]
enum Tie<'a> {
    IsTest,
    Asserts,
    Calls(&'a str),
    /// A test that may or may not assert through code that was not parsed.
    IsQuietTest,
}

/// What was not parsed is the same on both sides, so a case can be harmed only by a lost case,
/// assertion or call. A new case that shows no assertion may be one that was moved here and gutted.
fn harms_no_case(old: &[Caller], new: &[Caller]) -> bool {
    let mut gained: HashMap<(&str, Tie), isize> = HashMap::new();
    for (callers, step) in [(old, -1), (new, 1)] {
        for caller in callers {
            let mut count = |tie, step| *gained.entry((&*caller.name, tie)).or_default() += step;
            if caller.is_test {
                count(Tie::IsTest, step);
            }
            if caller.asserts {
                count(Tie::Asserts, step);
            } else if caller.is_test {
                count(Tie::IsQuietTest, -step);
            }
            // One that asserts itself is held to that, and may call what it likes.
            if !caller.asserts || step > 0 {
                caller.helpers.iter().for_each(|helper| count(Tie::Calls(helper), step));
            }
        }
    }
    gained.values().all(|&count| count >= 0)
}
