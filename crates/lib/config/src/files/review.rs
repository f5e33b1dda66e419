//! `review.yaml`: where a review looks for context, and how far.

use serde::Deserialize;

use crate::ConfigFile;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewContext {
    pub documents: Places,
    pub decisions: Places,
    pub live_text: Places,
    pub coverage_gates: Places,
    pub search: SearchBounds,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchBounds {
    pub code_files: usize,
    pub documents: usize,
    pub bytes: usize,
}

/// Folders and files, from the repository's root.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Places(pub Vec<String>);

impl Places {
    pub fn add(&mut self, place: &str) {
        self.0.push(match place.trim_start_matches("./").trim_matches('/') {
            "" => ".".to_owned(),
            place => place.to_owned(),
        });
    }

    pub fn hold(&self, path: &str) -> bool {
        self.0.iter().any(|place| {
            let rest = path.strip_prefix(place.as_str());
            place == "." || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }
}

impl TryFrom<Vec<String>> for Places {
    type Error = String;

    fn try_from(places: Vec<String>) -> Result<Self, String> {
        if let Some(glob) = places.iter().find(|place| place.contains('*')) {
            return Err(format!("{glob:?} is a pattern; name a folder or a file"));
        }
        let mut all = Self::default();
        places.iter().for_each(|place| all.add(place));
        Ok(all)
    }
}

impl ConfigFile for ReviewContext {
    const NAME: &'static str = "review.yaml";
    const DEFAULTS: &'static str = include_str!("../../defaults/review.yaml");
}
