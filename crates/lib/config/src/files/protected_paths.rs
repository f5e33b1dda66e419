//! `protected-paths.yaml`: what the repository adds to the paths that no patch may touch.

use adl_ecosystems::protected::Protected;
use serde::Deserialize;

use crate::{ConfigFile, directory_in_repository};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProtectedPaths {
    protected_paths: Protected,
}

impl ProtectedPaths {
    /// The floor, the config folder wherever it is, and the repository's list.
    pub fn all(self) -> Protected {
        self.protected_paths.with_config_folder(&directory_in_repository())
    }
}

impl ConfigFile for ProtectedPaths {
    const NAME: &'static str = "protected-paths.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/protected-paths.yaml");
}
