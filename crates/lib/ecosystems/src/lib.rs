//! Each package ecosystem, described once, and what follows from that about a file.

mod attributes;
mod classifier;
mod commands;
mod conventions;
mod ecosystem;
pub mod known;
mod manifest;
mod patterns;
pub mod protected;

pub use adl_dossier::Class;
pub use classifier::{Classifier, OldAttributes, old_attributes};
pub use commands::{Commands, Top};
pub use conventions::*;
pub use ecosystem::{Ecosystem, Variables};
pub use globset::GlobSet;
pub use known::ECOSYSTEMS;
pub use manifest::{Files, Manifest};
pub use patterns::glob_set;
