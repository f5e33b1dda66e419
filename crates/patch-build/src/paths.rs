//! Paths that no candidate may write to.

use std::collections::HashMap;

use anyhow::Result;

use crate::base::{Base, FOLDER};
use crate::resolve::Files;

const MAX_PATH_BYTES: usize = 1024;

pub fn unsafe_because(path: &str) -> Option<&'static str> {
    if path.len() > MAX_PATH_BYTES || path.split('/').any(|part| part.len() > 255) {
        Some("the path is too long")
    } else if path.contains(|c: char| c.is_control() || c == '\\') {
        Some("the path holds a backslash or a control character")
    } else if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        Some("a path starts at the repository's root and holds no `..`")
    } else if path.split('/').any(is_git_folder) {
        Some("the path leads into git's own folder")
    } else {
        None
    }
}

/// Every spelling that Windows or macOS would take for `.git`.
fn is_git_folder(name: &str) -> bool {
    let name = name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' ']);
    let name = name.replace(|c| matches!(c, '\u{200c}'..='\u{206f}' | '\u{feff}'), "");
    name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
}

/// New files that would replace something else, here or where letter case is ignored.
pub fn collisions(base: &mut Base, files: &Files) -> Result<Vec<(String, String)>> {
    let is_deleted = |path: &str| files.get(path).is_some_and(Option::is_none);
    let mut new_names: HashMap<String, (&str, bool)> = HashMap::new();
    let mut found = Vec::new();
    for path in files.keys().filter(|path| !is_deleted(path)) {
        let ends = path.match_indices('/').map(|(at, _)| (at, true)).chain([(path.len(), false)]);
        for (step, is_folder) in ends.map(|(end, is_folder)| (&path[..end], is_folder)) {
            let other = match base.entry(step)?.filter(|_| !is_deleted(step)) {
                Some(entry) => (is_folder && entry.mode != FOLDER).then(|| step.to_owned()),
                None => {
                    let first = *new_names.entry(step.to_lowercase()).or_insert((step, is_folder));
                    let in_patch = (first != (step, is_folder)).then(|| first.0.to_owned());
                    in_patch.or(other_case(base, step)?.filter(|other| !is_deleted(other)))
                }
            };
            if let Some(other) = other {
                found.push((path.clone(), format!("it would take the place of {other}")));
                break;
            }
        }
    }
    Ok(found)
}

fn other_case(base: &mut Base, path: &str) -> Result<Option<String>> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let twin =
        base.list(folder)?.iter().find(|entry| entry.path.eq_ignore_ascii_case(name.as_bytes()));
    Ok(twin.map(|twin| format!("{}{}", &path[..path.len() - name.len()], twin.path)))
}
