//! What kind of change this is, worked out from the whole diff however little of it is shown.

use adl_config::{Config, Places};
use adl_diff::{LineKind, Status};
use adl_dossier::{Class, Note};
use bstr::ByteSlice;
use serde_json::Value;

use super::change::ReviewedFile;

const MOST_LISTED: usize = 10;
const GATE_FILE: &str = "coverage-gates.json";

pub fn note(changes: &[ReviewedFile], gates: &Places) -> Option<Note> {
    let count = |class| changes.iter().filter(|change| change.class == class).count();
    let kinds = [Class::Src, Class::Test, Class::Docs, Class::Generated].into_iter();
    let kinds =
        kinds.filter(|&class| count(class) > 0).map(|class| format!("{} {class}", count(class)));
    let changes_code =
        |change: &ReviewedFile| change.is_code() && change.code_lines() != (vec![], vec![]);
    let answer = |yes| if yes { "yes" } else { "no" };
    let mut lines = vec![
        format!("Files: {}", kinds.collect::<Vec<_>>().join(", ")),
        format!("Tests expected: {}", answer(changes.iter().any(changes_code))),
        format!("Tests added or changed: {}", answer(changes.iter().any(adds_to_tests))),
    ];
    let gated = changes.iter().map(ReviewedFile::path).filter(|path| gates.hold(path));
    let gated: Vec<&str> = gated.take(MOST_LISTED).collect();
    if !gated.is_empty() {
        lines.push(format!("CI enforces the test coverage of: {}", gated.join(", ")));
    }
    crate::note::of_lines("The whole change", lines).filter(|_| !changes.is_empty())
}

fn adds_to_tests(change: &ReviewedFile) -> bool {
    match change.class {
        Class::Test => change.file.status != Status::Deleted && change.file.added > 0,
        Class::Src => adds_to_inline_tests(change),
        Class::Docs | Class::Generated => false,
    }
}

fn adds_to_inline_tests(change: &ReviewedFile) -> bool {
    let Some(language) = change.language else { return false };
    let first_test_line = language
        .inline_tests_opening
        .zip(change.sides.as_ref())
        .and_then(|(opening, (_, new))| new.lines().position(|line| line.starts_with_str(opening)));
    change.file.lines().filter(|line| line.kind == LineKind::Added).any(|line| {
        (language.marks_inline_test)(line.text.trim_ascii())
            || first_test_line.is_some_and(|first| line.new_line > Some(first as u32))
    })
}

/// The places in `review.yaml`, and every path that `coverage-gates.json` holds in any shape.
pub fn coverage_gates(config: &Config, mut gates: Places, problems: &mut Vec<String>) -> Places {
    let mut pending = Vec::new();
    match config.text(GATE_FILE).map(serde_json::from_str) {
        Some(Ok(list)) => pending.push(list),
        Some(Err(error)) => problems.push(format!("{GATE_FILE} was not read: {error}")),
        None => {}
    }
    while let Some(value) = pending.pop() {
        match value {
            Value::String(path) if !path.is_empty() => gates.add(&path),
            Value::Array(values) => pending.extend(values),
            Value::Object(map) => {
                pending.extend(map.into_iter().flat_map(|(key, value)| [key.into(), value]))
            }
            _ => {}
        }
    }
    gates
}
