//! Which forge, repository and item the user means, read one way by `adl` and by every tool.

mod arguments;
mod repository;

pub use arguments::{Body, chosen_forge, number};
pub use repository::{Origin, github_remote, named_repository};
