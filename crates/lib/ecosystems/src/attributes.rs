//! The `linguist-generated` lines of one `.gitattributes` file.

use globset::{GlobSet, GlobSetBuilder};

use crate::patterns::{anchor, glob};

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    /// Empty, or ending in a slash.
    folder: String,
    patterns: GlobSet,
    /// By pattern; `None` where a line makes the attribute unspecified again.
    values: Vec<Option<bool>>,
}

impl Rules {
    /// `None` when no line sets the attribute. Like git, this passes over a malformed pattern.
    pub fn parse(folder: &str, text: &str) -> Option<Rules> {
        let mut patterns = GlobSetBuilder::new();
        let mut values = Vec::new();
        for line in adl_text::without_bom(text).lines().map(str::trim) {
            let split = match line.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"'),
                None => line.split_once([' ', '\t']),
            };
            if let Some((pattern, attributes)) = split.filter(|_| !line.starts_with('#'))
                && let Some(value) = attributes.split_whitespace().rev().find_map(value)
                && let Ok(glob) = glob(&anchor(pattern))
            {
                patterns.add(glob);
                values.push(value);
            }
        }
        if values.is_empty() {
            return None;
        }
        let folder = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        Some(Rules { folder, patterns: patterns.build().ok()?, values })
    }

    /// What the last line that matches `path` says.
    pub fn generated(&self, path: &str) -> Option<Option<bool>> {
        let last = self.patterns.matches(path.strip_prefix(&self.folder)?).into_iter().max()?;
        Some(self.values[last])
    }
}

fn value(attribute: &str) -> Option<Option<bool>> {
    match attribute {
        "linguist-generated" | "linguist-generated=true" => Some(Some(true)),
        "-linguist-generated" | "linguist-generated=false" => Some(Some(false)),
        "!linguist-generated" => Some(None),
        _ => None,
    }
}
