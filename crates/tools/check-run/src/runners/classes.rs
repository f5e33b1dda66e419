//! Finds the source file of a test class, for runners that name only the class.

use std::collections::HashMap;

use adl_text::paths::{extension_of, stem_of};

use super::folder::Folder;
use super::results::{Outcome, TestResult};

const EXTENSIONS: [&str; 7] = ["java", "kt", "groovy", "scala", "cs", "fs", "vb"];
/// The frames of the runner itself, which fill most of a Java stack.
const OWN_FRAMES: [&str; 6] =
    ["org.junit.", "org.apache.maven.", "org.gradle.", "worker.org.", "java.base/", "jdk.proxy"];

/// The source files, by their names without the extension.
pub(super) struct Classes(HashMap<String, Vec<String>>);

/// The names of the classes in the wanted files.
pub(super) fn picked(folder: &Folder) -> Vec<String> {
    let files = folder.wanted.only.iter().map(|pick| pick.file.as_str());
    files.filter(|file| is_source(file)).map(name_of).collect()
}

pub(super) fn is_source(file: &str) -> bool {
    EXTENSIONS.contains(&extension_of(file))
}

/// The class that a file is named after, with nothing in it that a filter would read as syntax.
pub(super) fn name_of(file: &str) -> String {
    stem_of(file).chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
}

impl Classes {
    pub fn find(folder: &Folder) -> Self {
        let mut by_name = HashMap::<String, Vec<String>>::new();
        for file in folder.files().filter(|file| is_source(file)) {
            by_name.entry(stem_of(&file).into()).or_default().push(file);
        }
        Self(by_name)
    }

    /// `near` is a path in the same module, since two modules may have a class of one name.
    pub fn result(
        &self,
        near: &str,
        class: &str,
        name: &str,
        outcome: Outcome,
        message: &str,
    ) -> TestResult {
        let outer = class.split(['$', '+']).next().unwrap_or_default();
        let (package, simple) = outer.rsplit_once('.').unwrap_or(("", outer));
        let place = format!("{}/{simple}.", package.replace('.', "/"));
        let shared =
            |file: &str| file.split('/').zip(near.split('/')).take_while(|(a, b)| a == b).count();
        let files = self.0.get(simple).into_iter().flatten();
        let file =
            files.max_by_key(|file| (file.contains(&place), shared(file), file.contains("test")));
        let within = class.strip_prefix(package).filter(|_| file.is_some()).unwrap_or(class);
        let title = format!("{}::{name}", within.trim_start_matches('.'));
        let case = name.split(['(', '[', '{']).next().unwrap_or_default().trim();
        let is_own = |line: &&str| {
            let frame = line.trim_start().strip_prefix("at ");
            frame.is_some_and(|frame| OWN_FRAMES.iter().any(|own| frame.starts_with(own)))
        };
        let lines: Vec<&str> = message.lines().filter(|line| !is_own(line)).collect();
        TestResult::new(file.cloned(), &title, case, outcome).saying(lines.join("\n"))
    }
}

/// One entry for each file that a compiler's errors name. The pattern's first group is the path.
pub(super) fn uncompiled(folder: &Folder, log: &str, error: &regex::Regex) -> Vec<TestResult> {
    let mut errors = std::collections::BTreeMap::<String, Vec<&str>>::new();
    for found in error.captures_iter(log) {
        let Some(file) = folder.relative(&found[1]) else { continue };
        let (lines, line) = (errors.entry(file).or_default(), found.get_match().as_str());
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    let entry = |(file, lines): (String, Vec<&str>)| {
        TestResult::new(Some(file), "", "", Outcome::Unloaded).saying(lines.join("\n"))
    };
    errors.into_iter().map(entry).collect()
}
