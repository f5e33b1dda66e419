//! Where this process runs, for whom, and its log. No other library knows a forge's or a CI's names.

mod credentials;
mod events;
mod forge;

pub use credentials::*;
pub use events::*;
pub use forge::*;
