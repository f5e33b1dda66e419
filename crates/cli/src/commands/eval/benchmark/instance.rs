//! One real issue in SWE-bench's format, with the maintainers' tests.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::files;

/// The maintainers' patch is not read, so that nothing can pass it on.
#[derive(Deserialize)]
pub struct Instance {
    #[serde(rename = "instance_id")]
    pub id: String,
    /// `owner/name`.
    pub repo: String,
    pub base_commit: String,
    pub problem_statement: String,
    #[serde(default)]
    pub version: String,
    #[serde(default)]
    pub test_patch: String,
    #[serde(default, rename = "FAIL_TO_PASS")]
    pub fail_to_pass: Tests,
    #[serde(default, rename = "PASS_TO_PASS")]
    pub pass_to_pass: Tests,
}

#[derive(Default, Deserialize)]
#[serde(try_from = "Written")]
pub struct Tests(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of tests")]
enum Written {
    List(Vec<String>),
    /// The published data holds the list as JSON inside a string.
    Text(String),
}

impl TryFrom<Written> for Tests {
    type Error = serde_json::Error;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        match written {
            Written::List(names) => Ok(Self(names)),
            Written::Text(json) => serde_json::from_str(&json).map(Self),
        }
    }
}

impl Instance {
    /// From a JSON list, or from one object a line. They are sorted by id.
    pub fn read_all(file: &Path) -> Result<Vec<Self>> {
        let text = files::read_text(file)?;
        let all: Result<Vec<Self>, _> = match text.trim_start().starts_with('[') {
            true => serde_json::from_str(&text),
            false => serde_json::Deserializer::from_str(&text).into_iter().collect(),
        };
        let shown = file.display();
        let mut all = all.with_context(|| format!("{shown} is not in SWE-bench's format"))?;
        ensure!(!all.is_empty(), "{shown} holds no instance");
        let mut ids = HashSet::new();
        for instance in &all {
            let id = &instance.id;
            instance
                .check()
                .with_context(|| format!("in {shown}, instance {id:?} is not valid"))?;
            ensure!(ids.insert(id), "{shown} holds {id} twice");
        }
        all.sort_by(|one, other| one.id.cmp(&other.id));
        Ok(all)
    }

    /// These values become parts of paths and commands.
    fn check(&self) -> Result<()> {
        for (name, value) in self.placeholders() {
            let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
            let is_given = !value.is_empty() || name == "version";
            ensure!(
                is_given && is_plain && !value.starts_with('-') && !matches!(value, "." | ".."),
                "its {name} is {value:?}; give letters, digits, `.`, `_` and `-`, and `repo` as owner/name"
            );
        }
        let commit = &self.base_commit;
        ensure!(
            commit.len() == 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit()),
            "its base_commit is {commit:?}; give a commit's full id"
        );
        Ok(())
    }

    fn placeholders(&self) -> [(&str, &str); 4] {
        let (owner, name) = self.repo.split_once('/').unwrap_or(("", &self.repo));
        [("id", &self.id), ("owner", owner), ("name", name), ("version", &self.version)]
    }

    /// `template` with `{id}`, `{owner}`, `{name}` and `{version}` filled in.
    pub fn fill(&self, template: &str) -> String {
        let fill = |text: String, (name, value)| text.replace(&format!("{{{name}}}"), value);
        self.placeholders().into_iter().fold(template.to_owned(), fill)
    }
}
