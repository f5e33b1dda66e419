//! The loop's state as a pure fold over an item's thread. Nothing else is stored anywhere.

mod commands;
mod comment;
mod feedback;
mod history;
mod permissions;
mod runs;
mod waits;
mod window;

use adl_config::Labels;
use adl_dossier::{Item, Marker, Range, State, Thread};
use adl_text::digest;

use history::History;
pub use waits::readied_at;

/// Every marker that can be trusted, and the state that follows from them.
pub fn fold(item: &Item, range: &Range, thread: &Thread, labels: &Labels) -> (Vec<Marker>, State) {
    let history = History::of(thread);
    let mut state = State::default();
    window::fold(&history, &mut state);
    commands::fold(&history, item, labels, &mut state);
    runs::fold(&history, &mut state);
    feedback::fold(&history, &mut state);
    permissions::fold(&history, item, range, &mut state);
    waits::fold(&history, item, range, labels, &mut state);
    (history.markers, state)
}

/// What a handoff is about. Once it changes, a person has acted and the loop goes on.
pub fn subject(item: &Item, range: &Range) -> String {
    match &item.pull {
        None => digest([&item.title, &item.body]),
        Some(pull) if pull.conflicting == Some(true) => digest([&range.head, &range.base_tip]),
        Some(_) => range.head.clone(),
    }
}
