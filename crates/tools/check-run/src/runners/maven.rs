//! Maven: the JUnit files that Surefire and Failsafe write during the run.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::classes::{self, Classes};
use super::folder::Folder;
use super::junit;
use super::record::Record;
use super::results::Session;

const HAND_OVER: &str = r#"[ -z "${ADL_TESTS-}" ] || exec "$ADL_TESTS/maven.sh" "$0" "$@""#;
const CRASHES: [&str; 3] = [
    "terminated without properly saying goodbye",
    "error in the forked process",
    "There was a timeout",
];

static COMPILE_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\[ERROR\] (?:file://)?(/.+?\.(?:java|kt)):.*(?:\n  .*)*").expect("a pattern")
});

pub(super) fn arm(folder: &Folder) -> Result<String> {
    folder.write("maven.sh", include_str!("hooks/maven.sh"))?;
    folder.prepend_in_home(".mavenrc", HAND_OVER)?;
    if !folder.wanted.only.is_empty() {
        folder.write("maven-excludes", &excludes(folder))?;
    }
    Ok(String::new())
}

/// Surefire cannot exclude all but some classes, so each of the others is named.
fn excludes(folder: &Folder) -> String {
    let (wanted, files) = (classes::picked(folder), Vec::from_iter(folder.files()));
    let tests = files.iter().filter(|file| classes::is_source(file) && file.contains("test"));
    let others = tests.map(|file| classes::name_of(file)).filter(|name| !wanted.contains(name));
    let mut lines: String = others.map(|name| format!("**/{name}.class\n")).collect();
    // A list of any kind replaces Surefire's default, which leaves out nested classes.
    let mut poms = files.iter().filter(|file| file.ends_with("pom.xml"));
    if !poms.any(|pom| folder.source(pom).contains("<excludes>")) {
        lines += "**/*$*\n";
    }
    lines
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    Record::each(folder, |record| {
        let (log, classes) = (record.log(), Classes::find(folder));
        let mut tests = classes::uncompiled(folder, &log, &COMPILE_ERROR);
        let mut is_whole = tests.is_empty() && !CRASHES.iter().any(|words| log.contains(words));
        for (path, text) in record.reports() {
            let (near, cases) = (folder.relative(path).unwrap_or_default(), junit::read(&text));
            is_whole &= cases.is_some();
            let result = |it: junit::Case| {
                classes.result(&near, &it.class, &it.name, it.outcome, &it.message)
            };
            tests.extend(cases.into_iter().flatten().map(result));
        }
        // A test that runs in Maven's own process can end that with status 0.
        let has_ended = match record.status() {
            Some(0) => record.has("quiet") || log.contains("BUILD SUCCESS"),
            Some(_) => {
                let left_modules = log.lines().any(|line| line.ends_with(" SKIPPED"));
                let has_failure = tests.iter().any(|test| test.outcome.is_red());
                has_failure && log.contains("BUILD FAILURE") && !left_modules
            }
            None => false,
        };
        (tests, is_whole && has_ended)
    })
}
