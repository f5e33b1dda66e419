//! ctest: its JUnit file. Its tests are commands, so they have no file and cannot be narrowed.

use anyhow::Result;

use super::folder::Folder;
use super::junit;
use super::record::Record;
use super::results::{Outcome, Session, TestResult};

pub(super) fn arm(folder: &Folder) -> Result<String> {
    folder.wrap("ctest", include_str!("hooks/ctest.sh"))
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    let result = |case: junit::Case| {
        // ctest fails for a program that was not built, and yet writes it down as skipped.
        let is_missing =
            case.outcome == Outcome::Skipped && case.message.starts_with("Unable to find");
        let outcome = if is_missing { Outcome::Unloaded } else { case.outcome };
        TestResult::new(None, &case.name, &case.name, outcome).saying(case.message)
    };
    Record::each(folder, |record| {
        let cases = junit::read(&record.text("report"));
        let is_finished = cases.is_some() && record.status().is_some();
        (cases.into_iter().flatten().map(result).collect(), is_finished)
    })
}
