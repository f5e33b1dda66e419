//! Tries a candidate's tests on the code as it was.

use adl_dossier::CheckResult::{Fail, Pass};
use adl_dossier::Patch;
use adl_ecosystems::{Class, Classifier};
use adl_git::Repo;
use adl_syntax::RUST;
use anyhow::Result;

use crate::commands::{CheckRunner, Checks, is_setup};

/// Whether the tests fail there. Unknown unless the candidate changes both tests and code.
pub(crate) fn tests_fail(
    classes: &Classifier,
    repo: &Repo,
    runner: &mut CheckRunner,
    patch: &Patch,
    checks: Checks,
) -> Result<Option<bool>> {
    let Some(base) = repo.commit(&patch.base)? else { return Ok(None) };
    let changed = repo.changed_paths(&base, &patch.commit)?;
    let of_class = |class| changed.iter().filter(move |path| classes.classify(path) == class);
    let test_files: Vec<&str> = of_class(Class::Test).map(String::as_str).collect();
    let mut objects = repo.objects()?;
    let (mut with_new_tests, mut changes_code, mut leaves_tests_out) = (Vec::new(), false, false);
    for path in of_class(Class::Src) {
        // Only Rust keeps tests inside its source files.
        if !RUST.reads(path) {
            changes_code = true;
            continue;
        }
        let mut read = |commit: &str| -> Result<Option<SplitFile>> {
            let blob = objects.read(format!("{commit}:{path}"))?;
            Ok(blob.map(|blob| SplitFile::of(&blob.bytes)))
        };
        let (old, new) = (read(&base)?, read(&patch.commit)?.unwrap_or_default());
        changes_code |= old.as_ref().is_none_or(|old| old.code() != new.code());
        match old {
            Some(old) => with_new_tests.extend(old.with_tests_of(&new).map(|text| (path, text))),
            None => leaves_tests_out |= new.tests().next().is_some(),
        }
    }
    if !changes_code || (test_files.is_empty() && with_new_tests.is_empty()) {
        return Ok(None);
    }
    runner.scratch.checkout(&base)?;
    runner.scratch.overlay(&patch.commit, &test_files)?;
    for (path, text) in with_new_tests {
        runner.scratch.write(path, &text)?;
    }
    let runs = runner.run_all(checks)?;
    Ok(match runs.iter().all(|ran| ran.is(Pass)) {
        true => (!leaves_tests_out).then_some(false),
        false => (!is_setup(&runs) && runs.iter().any(|ran| ran.is(Fail))).then_some(true),
    })
}

/// A source file, cut into its test items and the code between them.
#[derive(Default)]
struct SplitFile(Vec<Part>);

#[derive(PartialEq)]
enum Part {
    Code(Vec<u8>),
    Test(Vec<u8>),
}

impl SplitFile {
    fn of(text: &[u8]) -> Self {
        let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let spans = RUST.outline(text).map(|outline| outline.inline_tests);
        let (mut parts, mut done) = (Vec::new(), 0);
        for span in spans.unwrap_or_default() {
            let start = span.start.saturating_sub(1).max(done);
            // An indented item belongs to another, and cannot be moved by itself.
            let test = lines.get(start..span.end).map(<[_]>::concat);
            if let Some(test) = test.filter(|test| test.starts_with(b"#")) {
                parts.extend([Part::Code(lines[done..start].concat()), Part::Test(test)]);
                done = span.end;
            }
        }
        parts.push(Part::Code(lines[done..].concat()));
        Self(parts)
    }

    fn code(&self) -> Vec<&[u8]> {
        let code = self.0.iter().filter(|part| matches!(part, Part::Code(_)));
        code.map(|part| part.text().trim_ascii()).filter(|text| !text.is_empty()).collect()
    }

    fn tests(&self) -> impl Iterator<Item = &Part> {
        self.0.iter().filter(|part| matches!(part, Part::Test(_)))
    }

    /// This code with the other version's tests, if it has new ones. They take the places of those
    /// that are gone, so that a check of the formatting still passes.
    fn with_tests_of(&self, other: &Self) -> Option<Vec<u8>> {
        let mut added = other.tests().filter(|test| !self.0.contains(test)).peekable();
        added.peek()?;
        let mut text = Vec::new();
        for part in &self.0 {
            let stays = matches!(part, Part::Code(_)) || other.0.contains(part);
            let part = if stays { Some(part) } else { added.next() };
            text.extend(part.map(Part::text).unwrap_or_default());
        }
        added.for_each(|test| text.extend([b"\n", test.text()].concat()));
        Some(text)
    }
}

impl Part {
    fn text(&self) -> &[u8] {
        let (Self::Code(text) | Self::Test(text)) = self;
        text
    }
}
