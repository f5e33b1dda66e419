//! What one stage adds to a run's writes.

use adl_dossier::{Action, Marker};

#[derive(Default)]
pub(crate) struct Writes {
    pub first: Vec<Action>,
    pub markers: Vec<Marker>,
    /// Markers that must stand as soon as a person has been called.
    pub with_handoff: Vec<Marker>,
}
