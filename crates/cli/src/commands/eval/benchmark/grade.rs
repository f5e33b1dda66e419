//! Runs the maintainers' tests on the loop's patch, as the benchmark does.

use std::collections::HashMap;
use std::fs;

use adl_exec::{Author, Job, Scratch};
use anyhow::{Context, Result, ensure};

use super::attempt::Attempt;

const SECONDS: u32 = 1800;
const OUTPUT_BYTES: usize = 32 << 20;

/// The tests of `FAIL_TO_PASS` and `PASS_TO_PASS` that `command` does not report as passed.
pub fn failed_tests(attempt: &Attempt, command: &str) -> Result<Vec<String>> {
    let instance = attempt.instance;
    let Some(head) = attempt.head()? else { return Ok(instance.fail_to_pass.0.clone()) };
    let tested = base_with_tests(attempt).context("its test_patch does not apply")?;
    let (output, log) = (run(attempt, command, &head, &tested)?, attempt.folder.join("tests.txt"));
    fs::write(&log, adl_secrets::redact(&output).as_bytes())?;
    let passed = results(&output);
    // A patch can keep every test from starting, and so can a mistyped command.
    ensure!(
        !passed.is_empty() || !results(&run(attempt, command, &tested, &tested)?).is_empty(),
        "--test reports no test, with the patch or without; see {}\n  help: pytest needs -rA, and unittest -v",
        log.display()
    );
    let wanted = instance.fail_to_pass.0.iter().chain(&instance.pass_to_pass.0);
    Ok(wanted.filter(|name| passed.get(name.as_str()) != Some(&true)).cloned().collect())
}

fn base_with_tests(Attempt { instance, repo, folder, .. }: &Attempt) -> Result<String> {
    let git = |args: &[&str], input: &str| {
        let mut command = repo.command(args);
        adl_git::run(command.env("GIT_INDEX_FILE", folder.join("index")), input.as_bytes())
    };
    git(&["read-tree", &instance.base_commit], "")?;
    git(&["apply", "--cached"], &instance.test_patch)?;
    repo.commit_tree(&adl_git::line(&git(&["write-tree"], "")?), &[&instance.base_commit], "Tests")
}

/// What the command prints on `commit`, with the files of the test patch as `tested` has them.
fn run(attempt: &Attempt, command: &str, commit: &str, tested: &str) -> Result<String> {
    let Attempt { instance, repo, .. } = attempt;
    let author = if attempt.no_sandbox { Author::User } else { Author::ModelOrStranger };
    let mut scratch = Scratch::open(repo, "grade", &attempt.config.load()?, author)?;
    scratch.checkout(commit)?;
    let paths = repo.changed_paths(&instance.base_commit, tested)?;
    let differing = repo.changed_paths(commit, tested)?;
    let differing = differing.iter().filter(|path| paths.contains(path)).map(String::as_str);
    scratch.overlay(tested, &differing.collect::<Vec<_>>())?;
    if let Some(setup) = scratch.set_up(OUTPUT_BYTES)?.map(|ran| ran.finished)
        && !setup.status.is_some_and(|status| status.success())
    {
        return Ok(format!("--setup failed:\n{}", setup.stderr.without_colours()));
    }
    let is_run =
        |path: &&String| adl_ecosystems::is_code(path) && scratch.dir().join(path).exists();
    let quoted =
        paths.iter().filter(is_run).map(|path| format!("'{}'", path.replace('\'', r"'\''")));
    let script = instance.fill(command).replace("{tests}", &quoted.collect::<Vec<_>>().join(" "));
    let job =
        Job { script: &script, seconds: SECONDS, output_bytes: OUTPUT_BYTES, ..Job::default() };
    let finished = scratch.run(&job)?.finished;
    Ok([finished.stdout, finished.stderr].map(|it| it.without_colours()).join("\n"))
}

/// Whether each test passed, by the names that the benchmark gives them: pytest's id up to its first
/// space, the function's name alone, or what unittest prints before its dots.
fn results(output: &str) -> HashMap<&str, bool> {
    let mut passed = HashMap::new();
    for line in output.lines().map(str::trim_end) {
        let mut words = line.split_whitespace();
        if let (Some(word @ ("PASSED" | "XFAIL" | "FAILED" | "ERROR")), Some(id)) =
            (words.next(), words.next())
        {
            let names =
                [id, &line.trim_start()[word.len() + 1..], id.rsplit("::").next().unwrap_or(id)];
            passed.extend(names.map(|name| (name, matches!(word, "PASSED" | "XFAIL"))));
        } else if let Some((name, word)) = line.rsplit_once(" ... ") {
            passed.insert(name, matches!(word, "ok" | "expected failure"));
        }
    }
    passed
}

#[test]
fn results_are_read_from_pytest_and_unittest() {
    let passed = results(
        "PASSED a.py::test_one[x y]\nFAILED a.py::test_two - assert 1\nXFAIL a.py::test_three\n\
         test_four (app.Tests) ... ok\ntest_five (app.Tests) ... FAIL\n",
    );
    let good = ["a.py::test_one[x", "a.py::test_one[x y]", "test_three", "test_four (app.Tests)"];
    assert!(good.iter().all(|name| passed[name]));
    assert!(!passed["a.py::test_two"] && !passed["test_two"] && !passed["test_five (app.Tests)"]);
}
