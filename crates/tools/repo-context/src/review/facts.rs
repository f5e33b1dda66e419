//! What kind of change this is, worked out from the whole diff however little of it is shown.

use adl_config::{Config, Places};
use adl_diff::{LineKind, Status};
use adl_dossier::{Class, Note};
use bstr::ByteSlice;
use serde_json::Value;

use super::change::Change;

const MOST_LISTED: usize = 10;
const GATE_FILE: &str = "coverage-gates.json";

pub fn note(changes: &[Change], gates: &Places) -> Option<Note> {
    let count = |class| changes.iter().filter(|change| change.class == class).count();
    let kinds = [Class::Src, Class::Test, Class::Docs, Class::Generated].into_iter();
    let kinds =
        kinds.filter(|&class| count(class) > 0).map(|class| format!("{} {class}", count(class)));
    let changes_code =
        |change: &Change| change.is_code() && change.code_lines() != (vec![], vec![]);
    let answer = |yes| if yes { "yes" } else { "no" };
    let mut lines = vec![
        format!("Files: {}", kinds.collect::<Vec<_>>().join(", ")),
        format!("Tests expected: {}", answer(changes.iter().any(changes_code))),
        format!("Tests added or changed: {}", answer(changes.iter().any(adds_to_tests))),
    ];
    let gated = changes.iter().map(Change::path).filter(|path| gates.hold(path));
    let gated: Vec<&str> = gated.take(MOST_LISTED).collect();
    if !gated.is_empty() {
        lines.push(format!("CI enforces the test coverage of: {}", gated.join(", ")));
    }
    super::note("The whole change", lines).filter(|_| !changes.is_empty())
}

fn adds_to_tests(change: &Change) -> bool {
    match change.class {
        Class::Test => change.file.status != Status::Deleted && change.file.added > 0,
        Class::Src => change.path().ends_with(".rs") && adds_to_inline_tests(change),
        Class::Docs | Class::Generated => false,
    }
}

/// Rust keeps unit tests in the source file, by custom at its end.
fn adds_to_inline_tests(change: &Change) -> bool {
    let first_test_line = change.sides.as_ref().and_then(|(_, new)| {
        new.lines().position(|line| line.starts_with_str("mod tests {")).map(|index| index as u32)
    });
    change.file.lines().filter(|line| line.kind == LineKind::Added).any(|line| {
        let text = line.text.trim_ascii();
        (text.starts_with_str("#[") && text.ends_with_str("test]"))
            || first_test_line.is_some_and(|first| line.new_line > Some(first))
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
