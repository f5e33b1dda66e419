//! Reads what a hook inside a runner wrote: a file for each start, with a line of JSON for each event.

use serde::Deserialize;

use super::files;
use super::folder::Folder;
use super::results::{Outcome, Session, TestResult};

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    /// The hook has begun to leave tests out.
    Narrowed,
    Test {
        /// An absolute path.
        file: Option<String>,
        /// Its name within the file.
        title: String,
        case: String,
        outcome: Outcome,
        message: String,
    },
    End {
        is_finished: bool,
        kept_going: bool,
    },
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    let texts = folder.records().into_iter().map(|path| files::read(&path).unwrap_or_default());
    texts.map(|text| session(folder, &text)).collect()
}

fn session(folder: &Folder, text: &str) -> Session {
    let (mut session, mut is_whole) = (Session::default(), true);
    for line in text.lines() {
        match serde_json::from_str(line) {
            Ok(Event::Narrowed) => session.is_narrowed = true,
            Ok(Event::Test { file, title, case, outcome, message }) => {
                let file = file.and_then(|file| folder.relative(file));
                session.tests.push(TestResult::new(file, &title, &case, outcome).saying(message));
            }
            Ok(Event::End { is_finished, kept_going }) => {
                (session.is_finished, session.kept_going) = (is_finished, kept_going);
            }
            Err(_) => is_whole = false,
        }
    }
    session.is_finished &= is_whole;
    session
}
