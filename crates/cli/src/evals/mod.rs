//! Eval cases, and the scores of a model that answers them.

mod case;
mod report;
mod scores;
mod select;
mod setup;
mod trial;

pub use case::{Case, Expect};
pub use report::Results;
pub use scores::{Metric, Scores};
pub use select::{Named, select};
pub use trial::{Outcome, Trial};
