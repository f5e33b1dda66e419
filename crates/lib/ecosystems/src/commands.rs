//! The commands that an ecosystem guesses for a repository, and what it guesses them from.

use std::fs;
use std::path::Path;

#[derive(Default)]
pub struct Commands {
    /// Installs a program that hosted runners lack.
    pub on_runner: Option<&'static str>,
    pub setup: Option<String>,
    pub format: Option<String>,
    pub test: Option<String>,
}

impl Commands {
    pub fn of(format: Option<&str>, test: &str) -> Self {
        Self { format: format.map(String::from), test: Some(test.to_owned()), ..Self::default() }
    }
}

/// The files at the top of a checkout.
pub struct Top<'a>(pub &'a Path);

impl Top<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    pub fn text(&self, name: &str) -> String {
        let text = fs::read_to_string(self.0.join(name)).unwrap_or_default();
        adl_text::without_bom(&text).to_owned()
    }

    pub fn has_ending(&self, endings: &[&str]) -> bool {
        let mut names = fs::read_dir(self.0).into_iter().flatten().flatten();
        names.any(|entry| {
            entry.path().extension().is_some_and(|own| endings.iter().any(|e| own == *e))
        })
    }
}
