//! A file that parsed before the patch must parse after it. One that did not is judged where it did.

use adl_ecosystems::Class;
use adl_syntax::{DataFormat, Lines, SyntaxError};
use bstr::ByteSlice;

use crate::change::ChangedFile;
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule =
    Rule { id: "syntax_error", remedy: "correct the syntax at or just before this line", check };

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    let is_edited =
        |it: &&ChangedFile| !it.is_deleted() && it.is_regular() && !it.diff.hunks.is_empty();
    for change in patch.changes.iter().filter(is_edited) {
        match new_error(change) {
            Ok(None) => {}
            Ok(Some(error)) => {
                let line = change.first_added_in(error.lines).unwrap_or(error.lines.start);
                if let Some(excuse) = excuse(change) {
                    report.skip(change.path, format!("line {line} does not parse, but {excuse}"));
                } else {
                    let message = format!("the file does not parse: {}", error.message);
                    report.flag(change.path, Some(line), message);
                }
            }
            Err(why) => report.skip(change.path, why),
        }
    }
}

/// The first error that the patch brought, or why that cannot be told.
fn new_error(change: &ChangedFile) -> Result<Option<SyntaxError>, String> {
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
    let moved = |Lines { start, end }| Lines {
        start: change.new_line_of(start),
        end: change.new_line_of(end),
    };
    let known: Vec<Lines> = old.errors.iter().map(|error| moved(error.lines)).collect();
    let is_known = |error: &&SyntaxError| {
        let next = known.get(known.partition_point(|lines| lines.end < error.lines.start));
        next.is_some_and(|lines| lines.overlaps(error.lines))
    };
    let on_added_lines = new.errors.iter().filter(|it| change.first_added_in(it.lines).is_some());
    let (in_known_part, fresh): (Vec<_>, Vec<_>) = on_added_lines.partition(is_known);
    match (fresh.first(), in_known_part.first()) {
        (Some(&error), _) if new.errors.len() > old.errors.len() => Ok(Some(error.clone())),
        (None, None) if new.errors.len() <= old.errors.len() => Ok(None),
        _ => Err("the change is in a part that did not parse before it either".into()),
    }
}

fn new_data_error(change: &ChangedFile) -> Result<Option<SyntaxError>, String> {
    let (old, new) = change.contents.as_ref()?;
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
fn excuse(change: &ChangedFile) -> Option<&'static str> {
    let (_, new) = change.contents.as_ref().ok()?;
    let is_placeholder = |line: &[u8]| {
        line.trim_start().starts_with(b"{%")
            || line.trim_start().starts_with(b"<%")
            || line.contains_str("{{-")
            || line.contains_str("{{ .")
    };
    let is_named_as_template = change.path.contains("{{") && !change.is_named_by_machine;
    let is_data = DataFormat::of(change.path).is_some();
    if change.is_sample() && (change.is_new() || change.class == Class::Test) {
        Some("it may be an example that is wrong on purpose")
    } else if is_named_as_template || (is_data && new.lines().any(is_placeholder)) {
        Some("it looks like a template")
    } else {
        (change.language?.excuse)(new)
    }
}
