//! Where this process runs, for whom, and its log. Only this crate and `forge-call` know the
//! variables of a forge or a CI.

mod credentials;
mod events;
mod forge;
mod machine;

pub use credentials::*;
pub use events::*;
pub use forge::*;
pub use machine::*;
