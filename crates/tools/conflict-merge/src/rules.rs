//! The configuration, ready to be asked about a path.

use adl_config::{Config, Conflicts, LockTool, Places, ProtectedPaths, ReviewContext};
use adl_ecosystems::protected::Protected;
use adl_ecosystems::{GlobSet, glob_set};
use anyhow::Result;

use crate::resolvers::Kind;

pub struct Rules {
    pub config: Conflicts,
    pub protected: Protected,
    pub decisions: Places,
    changelogs: GlobSet,
    indexes: GlobSet,
}

impl Rules {
    pub fn load(source: &Config) -> Result<Self> {
        let config: Conflicts = source.load()?;
        Ok(Self {
            changelogs: glob_set(&config.changelogs)?,
            indexes: glob_set(&config.indexes)?,
            protected: source.load::<ProtectedPaths>()?.all(),
            decisions: source.load::<ReviewContext>()?.decisions,
            config,
        })
    }

    pub fn kind(&self, path: &str) -> Kind {
        match path {
            // `History.java` is code, whatever its name.
            _ if adl_syntax::Language::of(path).is_some() => Kind::Other,
            _ if self.changelogs.is_match(path) => Kind::Changelog,
            _ if self.indexes.is_match(path) => Kind::Index,
            _ => Kind::Other,
        }
    }

    pub fn lock_tool(&self, path: &str) -> Option<&LockTool> {
        let tool = self.config.lock_files.get(adl_text::paths::name_of(path));
        tool.filter(|tool| tool.command.is_some())
    }
}
