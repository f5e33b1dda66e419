//! Paths that no candidate may write to.

use std::collections::HashMap;

use adl_git::Tree;
use anyhow::Result;

use crate::Files;

const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;

pub fn unsafe_because(path: &str) -> Option<String> {
    let is_too_long =
        path.len() > MAX_PATH_BYTES || path.split('/').any(|name| name.len() > MAX_NAME_BYTES);
    let is_odd = path.contains('\\') || path.split('/').any(|name| matches!(name, "" | "."));
    let why = adl_ecosystems::protected::unsafe_reason(path)
        .or(is_too_long.then_some("is too long"))
        .or(is_odd.then_some("must be names with one `/` between them"))?;
    Some(format!("the path {why}"))
}

/// New files that would replace something else, here or where letter case is ignored.
pub fn collisions(base: &mut Tree, files: &Files) -> Result<Vec<(String, String)>> {
    let is_deleted = |path: &str| files.get(path).is_some_and(Option::is_none);
    let mut new_names: HashMap<String, (&str, bool)> = HashMap::new();
    let mut found = Vec::new();
    for path in files.keys().filter(|path| !is_deleted(path)) {
        let ends = path.match_indices('/').map(|(at, _)| (at, true)).chain([(path.len(), false)]);
        for (step, is_folder) in ends.map(|(end, is_folder)| (&path[..end], is_folder)) {
            let other = match base.entry(step)?.filter(|_| !is_deleted(step)) {
                Some(entry) => (is_folder && !entry.is_folder()).then(|| step.to_owned()),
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

fn other_case(base: &mut Tree, path: &str) -> Result<Option<String>> {
    let (folder, name) = adl_text::paths::split(path);
    let twin =
        base.list(folder)?.iter().find(|entry| entry.path.eq_ignore_ascii_case(name.as_bytes()));
    Ok(twin.map(|twin| format!("{}{}", &path[..path.len() - name.len()], twin.path)))
}
