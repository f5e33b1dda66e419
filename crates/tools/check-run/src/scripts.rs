//! The repository's own scripts that the checks' commands start.

use std::collections::BTreeSet;

use adl_git::Tree;
use adl_text::paths::{extension_of, folder_of, name_of};
use anyhow::Result;

const INTERPRETERS: [&str; 8] = ["sh", "bash", "python", "python3", "node", "ruby", "perl", "php"];
/// Files that hold commands, and the programs that read them.
const TASK_FILES: [(&str, &[&str]); 3] = [
    ("Makefile", &["make"]),
    ("justfile", &["just"]),
    ("package.json", &["npm", "pnpm", "yarn", "bun"]),
];

/// A file that a command only reads, as `mypy cart.py` does, is source and not among them.
pub(crate) fn started_by(commands: &[&str], tree: &mut Tree) -> Result<BTreeSet<String>> {
    let mut pending: Vec<String> = commands.iter().flat_map(|it| programs(it)).collect();
    let (mut seen, mut scripts) = (BTreeSet::new(), BTreeSet::new());
    while let Some(program) = pending.pop() {
        let tasks = TASK_FILES.iter().find(|(_, readers)| readers.contains(&&*program));
        let path = tasks.map_or(program, |(file, _)| (*file).to_owned());
        if !seen.insert(path.clone()) {
            continue;
        }
        let Some(text) = tree.regular_file(&path)? else { continue };
        if tasks.is_some() || is_shell(&path) {
            // These files also build and start the product, so only what looks like a check counts.
            let inner = programs(&String::from_utf8_lossy(&text));
            pending.extend(inner.into_iter().filter(|it| it == "make" || is_named_as_check(it)));
        }
        scripts.extend(tasks.is_none().then_some(path));
    }
    Ok(scripts)
}

fn programs(script: &str) -> Vec<String> {
    let program = |command: &str| {
        let words = command.split_whitespace().map(|word| word.trim_start_matches('@'));
        let is_prefix = |word: &&str| {
            word.contains('=') || ["!", "exec", "then", "do", "if", "uv", "run"].contains(word)
        };
        let mut words = words.skip_while(is_prefix);
        let first = words.next()?;
        let program = match INTERPRETERS.contains(&name_of(first)) {
            true => words.find(|word| !["-e", "-u", "-x", "-eu", "-B", "-c"].contains(word))?,
            false => first,
        };
        Some(program.trim_start_matches("./").to_owned())
    };
    // In `package.json`, a command follows its name.
    let script = script.replace("\":", ";").replace("\",", ";").replace(['"', '\'', ')'], "");
    // A program whose output goes on to `grep` or `diff` is the product.
    let script = script.replace("||", ";").replace("| tee", ";").replace("$(", " ");
    let pipelines = script.split(['\n', ';', '&', '(']);
    pipelines.filter_map(|pipeline| program(pipeline.rsplit('|').next()?)).collect()
}

fn is_shell(path: &str) -> bool {
    ["sh", "bash", ""].contains(&extension_of(path))
}

fn is_named_as_check(path: &str) -> bool {
    let is_chore = ["scripts", "script", "ci", ".ci"].contains(&folder_of(path)) && is_shell(path);
    is_chore || ["test", "check", "lint"].iter().any(|word| name_of(path).contains(word))
}

#[test]
fn a_file_that_is_only_read_is_no_program() {
    let found = programs("CI=1 sh -e ./ci.sh && python3 -m mypy cart.py; ./app | grep 'x' a");
    assert_eq!(found, ["ci.sh", "-m", "grep"]);
}
