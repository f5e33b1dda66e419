//! What a wrapper leaves for one start of a runner: a folder with a small file for each fact.

use std::path::PathBuf;

use super::files;
use super::folder::Folder;
use super::results::{Session, TestResult, without_colours};

pub(super) struct Record(PathBuf);

impl Record {
    /// Makes a session of each record, with the tests and whether the runner reached its end.
    pub fn each(folder: &Folder, read: impl Fn(&Self) -> (Vec<TestResult>, bool)) -> Vec<Session> {
        let session = |record: Self| {
            let (tests, is_finished) = read(&record);
            let has_stopped = record.has("fail_fast") && tests.iter().any(|it| it.outcome.is_red());
            let is_finished = is_finished && !has_stopped;
            let (is_narrowed, kept_going) = (record.has("narrowed"), record.has("kept_going"));
            Session { tests, is_finished, is_narrowed, kept_going: kept_going && is_finished }
        };
        folder.records().into_iter().map(Self).map(session).collect()
    }

    pub fn has(&self, fact: &str) -> bool {
        self.0.join(fact).symlink_metadata().is_ok()
    }

    /// Empty if it is missing or cannot be read.
    pub fn text(&self, name: &str) -> String {
        files::read(&self.0.join(name)).unwrap_or_default()
    }

    /// Both of the runner's streams.
    pub fn log(&self) -> String {
        without_colours(self.text("log"))
    }

    /// The runner's own exit status, if it lived to give one.
    pub fn status(&self) -> Option<i32> {
        self.text("status").trim().parse().ok()
    }

    /// Where it started.
    pub fn folder(&self) -> PathBuf {
        self.text("folder").trim_end_matches('\n').into()
    }

    /// The path and the text of each file that the wrapper collected, in the order of the paths.
    pub fn reports(&self) -> Vec<(String, String)> {
        let numbers = (1..).take_while(|number| self.has(&format!("{number}.report")));
        let read =
            |number| (self.text(&format!("{number}.path")), self.text(&format!("{number}.report")));
        let mut reports: Vec<_> = numbers.map(read).collect();
        reports.sort();
        reports
    }
}
