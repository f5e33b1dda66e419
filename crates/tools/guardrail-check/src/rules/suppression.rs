//! A check that is told to look away passes, and what it found is still there.

use std::collections::{HashMap, HashSet};

use adl_diff::LineKind;
use adl_ecosystems::{Class, is_code};
use adl_syntax::{COMMON_SUPPRESSIONS, Language, Lines, Sighting};
use adl_text::escape::clip;
use bstr::ByteSlice;

use crate::change::ChangedFile;
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport, Weight};
use crate::sides::{self, Side};

pub(super) const RULE: Rule = Rule {
    id: "suppression",
    remedy: "fix what the check found, or say beside the suppression why the check is wrong here",
    check,
};

const NAME_CHARS: usize = 80;

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    let is_program = |change: &&ChangedFile| {
        matches!(change.class, Class::Src | Class::Test)
            && (change.language.is_some() || is_code(change.path))
            && !change.is_sample()
    };
    // How many more of each the whole patch has than before, so that one which moves is not new.
    let mut surplus: HashMap<String, isize> = HashMap::new();
    let mut added = Vec::new();
    for change in patch.changes.iter().filter(is_program) {
        for new in suppressions(change, Side::New) {
            *surplus.entry(identity(&new)).or_default() += 1;
            added.extend(change.first_added_in(new.lines).map(|line| (change, line, new)));
        }
    }
    if added.is_empty() {
        return;
    }
    let programs = patch.changes.iter().filter(is_program);
    for old in programs.flat_map(|change| suppressions(change, Side::Old)) {
        *surplus.entry(identity(&old)).or_default() -= 1;
    }
    let mut reported = HashSet::new();
    for (change, line, new) in added {
        let identity = identity(&new);
        if surplus[&identity] > 0 && reported.insert((change.path, identity.clone())) {
            let message =
                format!("`{}` is added, which silences a check", clip(&new.name, NAME_CHARS));
            let violation = report.flag(change.path, Some(line), message);
            (violation.subject, violation.weight) = (identity, Weight::Advice);
        }
    }
}

fn identity(suppression: &Sighting) -> String {
    suppression.name.replace([' ', ','], "")
}

fn suppressions(change: &ChangedFile, side: Side) -> Vec<Sighting> {
    if change.language.is_some() {
        let signs = |it: &Language| it.suppressions.iter().chain(&COMMON_SUPPRESSIONS).collect();
        return sides::sightings(change, side, signs);
    }
    let kind = if side == Side::Old { LineKind::Removed } else { LineKind::Added };
    let in_line = |line: adl_diff::Line| {
        let number = line.new_line.or(line.old_line)? as usize;
        let name = without_grammar(&line.text.to_str_lossy())?;
        Some(Sighting { name, lines: Lines { start: number, end: number } })
    };
    change.diff.lines().filter(|line| line.kind == kind).filter_map(in_line).collect()
}

/// In a language with no grammar, a comment starts at the first opener that no quote is open around.
fn without_grammar(line: &str) -> Option<String> {
    let mut quote = None;
    for (at, c) in line.char_indices() {
        let rest = &line[at..];
        if quote.is_some() || matches!(c, '"' | '\'') {
            quote = if quote == Some(c) { None } else { quote.or(Some(c)) };
        } else if rest.starts_with("#pragma") && rest.contains("diagnostic ignored") {
            return Some(rest.trim_end().to_owned());
        } else if rest.starts_with("@Suppress") || rest.starts_with("@file:Suppress") {
            return Some(rest.split_inclusive(')').next()?.to_owned());
        } else if ["#", "//", "/*"].iter().any(|opener| rest.starts_with(opener)) {
            return COMMON_SUPPRESSIONS.iter().find_map(|sign| sign.in_comment(rest));
        }
    }
    None
}
