//! `cargo nextest run`: the events that it prints in libtest's JSON form.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;

use super::crates::Workspace;
use super::folder::Folder;
use super::record::Record;
use super::results::{Outcome, Session, TestResult};

const TESTS_FAILED: i32 = 100;

#[derive(Deserialize)]
struct Event {
    event: String,
    /// `package::target$path`, and then `#2` for a second attempt.
    name: String,
    #[serde(default)]
    stdout: String,
}

/// The wrapper in front of cargo serves it too.
pub(super) fn arm(_: &Folder) -> Result<String> {
    Ok(String::new())
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    Record::each(folder, |record| {
        let (workspace, log) = (Workspace::of(folder, record), record.log());
        let mut last = BTreeMap::new();
        for line in record.text("events").lines() {
            let Ok(Event { event, name, stdout }) = serde_json::from_str(line) else { continue };
            let is_attempt = |(_, number): &(&str, &str)| number.parse::<u32>().is_ok();
            let name = name.rsplit_once('#').filter(is_attempt).map_or(&*name, |(name, _)| name);
            let outcome = match event.as_str() {
                "ok" => Outcome::Passed,
                "ignored" => Outcome::Skipped,
                "failed" => Outcome::Failed,
                _ => continue,
            };
            last.insert(name.to_owned(), (outcome, stdout));
        }
        let mut tests = workspace.uncompiled(&log);
        tests.extend(
            last.iter()
                .map(|(name, (outcome, said))| result(&workspace, name, *outcome).saying(said)),
        );
        // A run that was cut short sums itself up as `2/5 tests run`.
        let summary =
            log.lines().rev().find_map(|line| line.trim_start().strip_prefix("Summary ["));
        let count = summary.and_then(|it| it.split_once("] ")?.1.split(' ').next()?.parse().ok());
        let ran = tests.iter().filter(|test| test.outcome != Outcome::Skipped).count();
        (tests, count == Some(ran) && matches!(record.status(), Some(0 | TESTS_FAILED)))
    })
}

fn result(workspace: &Workspace, name: &str, outcome: Outcome) -> TestResult {
    let (binary, path) = name.split_once('$').unwrap_or(("", name));
    let named =
        workspace.targets().filter(|(package, it)| binary == format!("{package}::{}", it.name));
    let roots: Vec<_> = named.map(|(_, target)| &target.src_path).collect();
    // A library and a program may have one name.
    match roots.iter().find(|root| workspace.declares(root, path)).or(roots.first()) {
        Some(root) => workspace.result(root, path, outcome),
        None => TestResult::new(None, name, path.rsplit("::").next().unwrap_or(path), outcome),
    }
}
