//! A file that parsed before the patch must parse after it. One that did not is judged where it did.

use adl_ecosystems::Class;
use adl_syntax::{DataFormat, Language, Lines, SyntaxError};
use bstr::ByteSlice;

use super::{Report, Rule};
use crate::change::Change;
use crate::patch::Patch;

pub(super) const RULE: Rule =
    Rule { id: "syntax_error", remedy: "correct the syntax at or just before this line", check };

fn check(patch: &Patch, report: &mut Report) {
    use rayon::prelude::*;
    let changes = patch.changes.par_iter().filter(|change| {
        !change.is_deleted() && change.is_regular() && !change.diff.hunks.is_empty()
    });
    let judged: Vec<_> = changes.map(|change| (change, new_error(change))).collect();
    for (change, judgement) in judged {
        match judgement {
            Ok(None) => {}
            Ok(Some(error)) => {
                let line = change.first_added_in(error.lines).unwrap_or(error.lines.start);
                match excuse(change) {
                    Some(excuse) => report
                        .skip(change.path, format!("line {line} does not parse, but {excuse}")),
                    None => drop(report.accuse(
                        change.path,
                        Some(line),
                        format!("the file does not parse: {}", error.message),
                    )),
                }
            }
            Err(why) => report.skip(change.path, why),
        }
    }
}

/// The first error that the patch brought, or why that cannot be told.
fn new_error(change: &Change) -> Result<Option<SyntaxError>, String> {
    if DataFormat::of(change.path).is_some() {
        return new_data_error(change);
    }
    let Some(outlines) = &change.outlines else { return Ok(None) };
    let (old, new) = outlines.as_ref()?;
    if new.errors.is_empty()
        && new.unparsed.iter().any(|&lines| change.first_added_in(lines).is_some())
    {
        return Err("the change is in an `#else` branch, which the grammar does not read".into());
    }
    if old.errors.is_empty() {
        let near_change =
            new.errors.iter().find(|error| change.first_added_in(error.lines).is_some());
        return Ok(near_change.or(new.errors.first()).cloned());
    }
    let known: Vec<Lines> = old
        .errors
        .iter()
        .map(|error| Lines {
            start: change.new_line_of(error.lines.start),
            end: change.new_line_of(error.lines.end),
        })
        .collect();
    let is_known = |error: &SyntaxError| {
        known
            .get(known.partition_point(|lines| lines.end < error.lines.start))
            .is_some_and(|lines| lines.overlaps(error.lines))
    };
    let (in_known_part, fresh): (Vec<_>, Vec<_>) = new
        .errors
        .iter()
        .filter(|error| change.first_added_in(error.lines).is_some())
        .partition(|error| is_known(error));
    match (fresh.first(), in_known_part.first()) {
        (Some(&error), _) if new.errors.len() > old.errors.len() => Ok(Some(error.clone())),
        (None, None) if new.errors.len() <= old.errors.len() => Ok(None),
        _ => Err("the change is in a part that did not parse before it either".into()),
    }
}

fn new_data_error(change: &Change) -> Result<Option<SyntaxError>, String> {
    let (old, new) = change.sides.as_ref()?;
    let first_error = |source| {
        adl_syntax::syntax_errors(change.path, source)
            .map(|errors| errors.into_iter().next())
            .map_err(|why| why.to_string())
    };
    let Some(error) = first_error(new)? else { return Ok(None) };
    if !change.is_new() && first_error(old)?.is_some() {
        return Err("it did not parse before the change either".into());
    }
    Ok(Some(error))
}

/// Why the file may be right although no grammar here accepts it.
fn excuse(change: &Change) -> Option<&'static str> {
    let (_, new) = change.sides.as_ref().ok()?;
    let is_placeholder = |line: &[u8]| {
        line.trim_start().starts_with(b"{%")
            || line.trim_start().starts_with(b"<%")
            || line.contains_str("{{-")
            || line.contains_str("{{ .")
    };
    let is_data = DataFormat::of(change.path).is_some();
    if change.is_sample() && (change.is_new() || change.class == Class::Test) {
        Some("it may be an example that is wrong on purpose")
    } else if change.path.contains("{{") && !change.is_named_by_machine
        || is_data && new.lines().any(is_placeholder)
    {
        Some("it looks like a template")
    } else if Language::of(change.path) == Some(Language::JavaScript) && new.contains_str("@flow") {
        Some("it has Flow types, which the grammar lacks")
    } else {
        None
    }
}
