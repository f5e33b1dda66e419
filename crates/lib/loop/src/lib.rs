//! An item's state and what it needs next, as pure functions of its thread. Nothing here does I/O.

pub mod markers;
pub mod permissions;
pub mod policy;
pub mod state;
