//! The loop's state as a pure fold over an item's thread. Nothing else is stored anywhere.

mod commands;
mod feedback;
mod holds;
mod permissions;
mod record;
mod runs;
mod spoken;
mod window;

use adl_config::Labels;
use adl_dossier::{Item, Marker, Range, State, Thread};
use adl_text::digest;

pub use holds::readied_at;
use record::Record;

/// Every marker that can be trusted, and the state that follows from them.
pub fn fold(item: &Item, range: &Range, thread: &Thread, labels: &Labels) -> (Vec<Marker>, State) {
    let record = Record::of(thread);
    let mut state = State::default();
    window::fold(&record, &mut state);
    commands::fold(&record, item, labels, &mut state);
    runs::fold(&record, &mut state);
    feedback::fold(&record, &mut state);
    permissions::fold(&record, item, range, &mut state);
    holds::fold(&record, item, range, labels, &mut state);
    (record.markers, state)
}

/// What a handoff is about. Once it changes, a person has acted and the loop goes on.
pub fn subject(item: &Item, range: &Range) -> String {
    match &item.pull {
        None => digest([&item.title, &item.body]),
        Some(pull) if pull.conflicting == Some(true) => digest([&range.head, &range.base_tip]),
        Some(_) => range.head.clone(),
    }
}
