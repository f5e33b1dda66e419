//! One file for each ecosystem, and the table of them.

pub mod cargo;
pub mod common;
pub mod dotnet;
pub mod go;
pub mod jvm;
pub mod npm;
pub mod python;

use crate::ecosystem::Ecosystem;

/// In the order in which `adl init` writes their checks.
pub static ECOSYSTEMS: &[&Ecosystem] = &[
    &cargo::CARGO,
    &npm::NPM,
    &python::PYTHON,
    &go::GO,
    &jvm::JVM,
    &dotnet::DOTNET,
    &common::COMMON,
];

impl Ecosystem {
    /// The ecosystem that a source file belongs to.
    pub fn of(path: &str) -> Option<&'static Self> {
        ECOSYSTEMS.iter().copied().find(|ecosystem| ecosystem.has_source(path))
    }
}
