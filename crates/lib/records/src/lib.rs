//! Run records, and the journal that keeps them: `runs.jsonl`, in the git directory or on a branch.

mod branch;
mod file;
mod journal;
mod lines;
mod record;

pub use journal::{Journal, Loaded};
pub use record::*;
