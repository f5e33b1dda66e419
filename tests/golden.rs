//! Runs every `tests/golden/TOOL/CASE.golden`. `UPDATE_GOLDEN=1 cargo test --test golden`
//! rewrites the expected parts.
//!
//! A case is a line or two on what it shows, then sections headed `==> NAME <==`:
//! `file PATH` (written to an empty repository), `setup` (bash), `command` (bash) and `stdin`;
//! then the expected `stdout`, `stderr` and `status`. `$GOLDEN` is the case's folder.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden");
    let cases =
        entries(&root).into_iter().filter(|tool| tool.is_dir()).flat_map(|tool| entries(&tool));
    let trials: Vec<_> = cases
        .filter(|path| path.extension().is_some_and(|ending| ending == "golden"))
        .map(|path| {
            let name = path.strip_prefix(&root).unwrap_or(&path).with_extension("");
            Trial::test(name.display().to_string(), move || check(&path))
        })
        .collect();
    assert!(!trials.is_empty(), "there is no case in {root:?}");
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("an entry").path()).collect();
    paths.sort();
    paths
}

fn check(path: &Path) -> Result<(), Failed> {
    let expected = fs::read_to_string(path)?;
    let given = &expected[..expected.find("==> stdout <==\n").unwrap_or(expected.len())];
    let mut bed = adl_testkit::testbed!();
    bed.set("GOLDEN", path.parent().unwrap_or(path).display());
    bed.set("ADL_NOW", "2027-01-02T00:00:00Z");
    bed.set("ADL_RUN_ID", "r1");
    let (mut command, mut stdin) = (None, String::new());
    for (name, body) in sections(given) {
        match (name, name.strip_prefix("file ")) {
            (_, Some(path)) => bed.write(path, body),
            ("setup", _) => drop(bed.ok(&body)),
            ("command", _) => command = Some(body),
            ("stdin", _) => stdin = body,
            _ => return Err(format!("unknown section `{name}`").into()),
        }
    }
    let ran = bed.pipe(&command.ok_or("the case has no command")?, stdin);
    let block = |text: &str| match text.replace(&bed.root().display().to_string(), "$SANDBOX") {
        text if text.is_empty() || text.ends_with('\n') => text,
        text => text + "\n(no final newline)\n",
    };
    let (stdout, stderr, status) = (block(&ran.stdout), block(&ran.stderr), ran.status);
    let actual = format!(
        "{given}==> stdout <==\n{stdout}==> stderr <==\n{stderr}==> status <==\n{status}\n"
    );
    if actual == expected {
        return Ok(());
    }
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        return Ok(fs::write(path, actual)?);
    }
    let difference = similar::TextDiff::from_lines(&expected, &actual);
    Err(difference.unified_diff().header("expected", "actual").to_string().into())
}

fn sections(text: &str) -> Vec<(&str, String)> {
    let mut sections: Vec<(&str, String)> = Vec::new();
    for line in text.split_inclusive('\n') {
        let name = line.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <==\n"));
        match (name, sections.last_mut()) {
            (Some(name), _) => sections.push((name, String::new())),
            (None, Some((_, body))) => body.push_str(line),
            (None, None) => {}
        }
    }
    sections
}
