//! `cargo test`: its printed lines, since stable Rust offers nothing else. Tests can print such
//! lines too, so the names have to add up to the totals, and a failure outweighs a pass.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::Deserialize;

use super::crates::{self, Target, Workspace};
use super::folder::Folder;
use super::record::Record;
use super::results::{Outcome, Session, TestResult};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a pattern")
}

static HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^ +(?:Running (?:.* \((.+)\)|`(.+)`)|Doc-tests (\S+))$"));
static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^running (\d+) tests?$"));
static TOTALS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;")
});
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(\S+ - .*?\(line \d+\)|[^\s].*?)(?: - should panic| - compile fail| - compile)?";
    pattern(&format!(r"(?m)test {name} +\.\.\. (?:(FAILED|ignored)(?:, (.*))?)?"))
});
static DOC_TEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S+) - (.*?) ?\(line (\d+)\)$"));

#[derive(Deserialize)]
struct Artifact {
    executable: PathBuf,
    manifest_path: PathBuf,
    target: Target,
    profile: Profile,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

/// By the name that the harness prints: its outcome and message.
type Printed<'a> = BTreeMap<&'a str, (Outcome, &'a str)>;

pub(super) fn arm(folder: &Folder) -> Result<String> {
    if let Some(filters) = crates::filters(folder) {
        folder.write("cargo-filters", &(Vec::from_iter(filters).join("\n") + "\n"))?;
    }
    folder.wrap("cargo", include_str!("hooks/cargo.sh"))
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    Record::each(folder, |record| {
        let (workspace, log) = (Workspace::of(folder, record), record.log());
        // What follows the build may come from a cargo that a test runs.
        let build = log.split(r#"{"reason":"build-finished""#).next().unwrap_or_default();
        let artifacts =
            build.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok());
        let programs: Vec<Artifact> = artifacts.filter(|it| it.profile.test).collect();
        let parts = parts(&log, &programs, &workspace);
        let mut tests = if parts.is_empty() { workspace.uncompiled(&log) } else { Vec::new() };
        let mut is_whole = true;
        for (program, text) in &parts {
            is_whole &= match program {
                Some(program) => read_program(&workspace, program, text, &mut tests),
                None => read_documentation(folder, workspace.root(), text, &mut tests),
            };
        }
        let run = parts.iter().filter(|(program, _)| program.is_some()).count();
        let documented = programs.iter().filter(|it| it.target.doctest).count();
        let ran_all = run >= programs.len()
            && match record.status() {
                Some(0) => true,
                Some(_) => {
                    !parts.is_empty()
                        && (record.has("no_fail_fast") || parts.len() - run >= documented)
                }
                None => false,
            };
        (tests, is_whole && ran_all)
    })
}

/// What each test program printed, and with no program what a crate's documentation tests did.
fn parts<'a>(
    log: &'a str,
    programs: &'a [Artifact],
    workspace: &Workspace,
) -> Vec<(Option<&'a Artifact>, &'a str)> {
    let mut starts = Vec::new();
    for heading in HEADING.captures_iter(log) {
        let at = heading.get_match().end();
        if let Some(command) = heading.get(1).or(heading.get(2)) {
            let is_run = |it: &&Artifact| {
                it.executable.file_name().is_some_and(|name| {
                    command.as_str().split(' ').any(|word| Path::new(word).ends_with(name))
                })
            };
            starts.extend(programs.iter().find(is_run).map(|program| (Some(program), at)));
        } else if workspace
            .targets()
            .any(|(_, it)| it.name.replace('-', "_") == heading[3].replace('-', "_"))
        {
            starts.push((None, at));
        }
    }
    let ends = starts.iter().skip(1).map(|(_, at)| *at).chain([log.len()]);
    starts.iter().zip(ends).map(|((program, start), end)| (*program, &log[*start..end])).collect()
}

fn read_program(
    workspace: &Workspace,
    program: &Artifact,
    text: &str,
    tests: &mut Vec<TestResult>,
) -> bool {
    let root = &program.target.src_path;
    if !START.is_match(text) && workspace.has_own_harness(&program.manifest_path) {
        // It prints what it likes, so it is one test.
        let has_failed = text.contains("error: test failed");
        let (outcome, said) =
            if has_failed { (Outcome::Failed, text) } else { (Outcome::Passed, "") };
        tests.push(workspace.result(root, "main", outcome).saying(said));
        return true;
    }
    let (printed, is_whole) = harness(text, |name| workspace.declares(root, name));
    let result = |(name, (outcome, said))| workspace.result(root, name, outcome).saying(said);
    tests.extend(printed.into_iter().map(result));
    is_whole
}

fn read_documentation(
    folder: &Folder,
    root: &Path,
    text: &str,
    tests: &mut Vec<TestResult>,
) -> bool {
    // Since the 2024 edition, rustdoc may run two harnesses.
    let starts: Vec<usize> = START.find_iter(text).map(|start| start.start()).collect();
    let (mut found, mut is_whole) = (Vec::new(), !starts.is_empty());
    for (start, end) in starts.iter().zip(starts.iter().skip(1).chain([&text.len()])) {
        let (printed, adds_up) = harness(&text[*start..*end], |name| DOC_TEST.is_match(name));
        is_whole &= adds_up;
        for (name, (outcome, said)) in printed {
            let Some(parts) = DOC_TEST.captures(name) else { continue };
            let title = format!("{} (documentation)", &parts[2]);
            let case = parts[2].rsplit("::").next().unwrap_or_default();
            let test =
                TestResult::new(folder.relative(root.join(&parts[1])), title.trim(), case, outcome);
            found.push((parts[3].parse::<u32>().ok(), test.saying(said)));
        }
    }
    // The examples of one item are numbered in this order.
    found.sort_by_key(|(line, _)| *line);
    tests.extend(found.into_iter().map(|(_, test)| test));
    is_whole
}

/// The tests of one harness, and whether they add up to its totals.
fn harness(text: &str, is_own: impl Fn(&str) -> bool) -> (Printed<'_>, bool) {
    let totals = TOTALS.captures_iter(text).last();
    let body = &text[..totals.as_ref().map_or(text.len(), |it| it.get_match().start())];
    let counts =
        totals.map(|totals| [1, 2, 3].map(|group| totals[group].parse().unwrap_or(usize::MAX)));
    let planned = START.captures(body).and_then(|start| start[1].parse::<usize>().ok());
    // After this come the captured prints of the tests.
    let progress =
        ["\nfailures:\n\n---- ", "\nsuccesses:\n"].iter().filter_map(|it| body.find(it)).min();
    let mut printed = Printed::new();
    for line in TEST.captures_iter(&body[..progress.unwrap_or(body.len())]) {
        let outcome = match line.get(2).map(|word| word.as_str()) {
            Some("FAILED") => Outcome::Failed,
            Some(_) => Outcome::Skipped,
            // With `--nocapture` the verdict comes later, and a test that ends the process has none.
            None if counts.is_some() || body[line.get_match().end()..].starts_with("ok") => {
                Outcome::Passed
            }
            None => continue,
        };
        let [name, reason] = [1, 3].map(|group| line.get(group).map_or("", |it| it.as_str()));
        if printed.get(name).is_none_or(|(old, _)| !old.is_red()) {
            printed.insert(name, (outcome, reason));
        }
    }
    if counts.is_some_and(|[_, failed, _]| failed > 0) {
        let listed = body.rsplit("\nfailures:\n").next().unwrap_or_default().lines();
        printed.extend(
            listed.filter_map(|it| it.strip_prefix("    ")).map(|it| (it, (Outcome::Failed, ""))),
        );
    }
    // A test may run another harness that prints to the same stream.
    if planned.is_some_and(|planned| printed.len() > planned) {
        printed.retain(|name, _| is_own(name));
    }
    for (name, (_, said)) in printed.iter_mut().filter(|(_, (outcome, _))| outcome.is_red()) {
        *said = failure(body, name);
    }
    let count = |wanted| printed.values().filter(|(outcome, _)| *outcome == wanted).count();
    let found = [Outcome::Passed, Outcome::Failed, Outcome::Skipped].map(count);
    let adds_up = counts == Some(found) && planned == Some(printed.len());
    (printed, adds_up)
}

/// What the test printed, or with `--nocapture` its panic.
fn failure<'a>(body: &'a str, name: &str) -> &'a str {
    let captured = body.split_once(&format!("---- {name} stdout ----\n")).map(|(_, rest)| rest);
    let panic = || body.find(&format!("thread '{name}'")).map(|at| &body[at..]);
    let rest = captured.or_else(panic).unwrap_or_default();
    let ends = ["\n---- ", "\nfailures:\n", "\nFAILED\n"].iter().filter_map(|end| rest.find(end));
    &rest[..ends.min().unwrap_or(rest.len())]
}
