//! jest, vitest, mocha and node:test: a script that every Node.js process preloads hooks each.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::events;
use super::folder::Folder;
use super::results::Session;

const ARM: &str = r#"export NODE_OPTIONS="--require \"$ADL_TESTS/node/preload.cjs\"${NODE_OPTIONS:+ $NODE_OPTIONS}"
wrap rearm.sh node
"#;
const HOOKS: [(&str, &str); 6] = [
    ("preload.cjs", include_str!("hooks/node/preload.cjs")),
    ("session.cjs", include_str!("hooks/node/session.cjs")),
    ("jest.cjs", include_str!("hooks/node/jest.cjs")),
    ("mocha.cjs", include_str!("hooks/node/mocha.cjs")),
    ("node_test.cjs", include_str!("hooks/node/node_test.cjs")),
    ("vitest.cjs", include_str!("hooks/node/vitest.cjs")),
];

/// What a row of a table fills in: `%s`, `$name` or `${expression}`.
static BLANK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%[a-zA-Z#$]|\$\{[^}]*\}|\$[\w.#]+").expect("a pattern"));

pub(super) fn arm(folder: &Folder) -> Result<String> {
    for (name, content) in HOOKS {
        folder.write(&format!("node/{name}"), content)?;
    }
    Ok(ARM.into())
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    let mut sessions = events::read(folder);
    let mut titles = HashMap::new();
    for test in sessions.iter_mut().flat_map(|session| &mut session.tests) {
        let Some(file) = &test.file else { continue };
        let written = titles.entry(file.clone()).or_insert_with(|| written_titles(folder, file));
        if let Some(title) = as_written(&test.case, written) {
            test.case = title.to_owned();
        }
    }
    sessions
}

/// Each title in the source, with a pattern if it has blanks.
fn written_titles(folder: &Folder, file: &str) -> Vec<(String, Option<Regex>)> {
    let with_pattern = |title: String| {
        let parts: Vec<String> = BLANK.split(&title).map(regex::escape).collect();
        let pattern = (parts.len() > 1).then(|| format!("(?s)^{}$", parts.join(".*")));
        (title, pattern.and_then(|pattern| Regex::new(&pattern).ok()))
    };
    folder.cases_in(file).into_iter().map(with_pattern).collect()
}

fn as_written<'a>(title: &str, written: &'a [(String, Option<Regex>)]) -> Option<&'a str> {
    if written.iter().any(|(plain, _)| plain == title) {
        return None;
    }
    let fits =
        written.iter().filter(|(_, form)| form.as_ref().is_some_and(|it| it.is_match(title)));
    fits.map(|(title, _)| title.as_str()).max_by_key(|title| BLANK.replace_all(title, "").len())
}
