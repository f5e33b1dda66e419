//! Layered configuration: embedded defaults, under the repository's own files, under the
//! environment. The repository's files come from `ADL_CONFIG_DIR`, or else from the default
//! branch, and never from the change under work.

mod files;
mod lenient;
mod source;
mod yaml;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use adl_git::Repo;
use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use files::*;
pub use source::{DIRECTORY, directory_in_repository};

/// Finding a key's line reads the file again, so `adl config` gives no lines for a larger one.
const MOST_BYTES_WITH_LINES: usize = 16 << 10;

/// The typed form of one file in `config/`.
pub trait ConfigFile: DeserializeOwned {
    const NAME: &'static str;
    const DEFAULTS: &'static str;

    /// Rules that the types cannot express.
    fn check(&self) -> Result<(), Invalid> {
        Ok(())
    }

    /// Environment variables that replace a key, as `(key, variable)`, for `adl config`.
    fn overrides() -> Vec<(String, String)> {
        Vec::new()
    }
}

/// A bad value. `key` is its path, as in `checks.test.command` or `paths[2]`.
pub struct Invalid {
    pub key: String,
    pub message: String,
}

/// The repository's config files as text. Each is parsed only when a tool asks for it.
#[derive(Clone, Debug, Default)]
pub struct Config {
    files: BTreeMap<String, String>,
    /// What messages put before a file's name.
    origin: String,
}

/// One resolved value, and where it is from.
#[derive(Serialize)]
pub struct Setting {
    pub file: &'static str,
    pub key: String,
    pub value: Value,
    pub from: String,
}

impl Config {
    pub fn open(repo: &Repo) -> Result<Self> {
        source::open(repo)
    }

    /// Config made of `(name, text)` pairs.
    pub fn of_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let files = files.into_iter().map(|(name, text)| (name.into(), text.into())).collect();
        Self { files, origin: String::new() }
    }

    /// A file of the repository's that is not layered, such as its review guidelines.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(String::as_str)
    }

    pub fn files(&self) -> &BTreeMap<String, String> {
        &self.files
    }

    /// The repository's keys laid over the defaults, leaf by leaf.
    pub fn load<T: ConfigFile>(&self) -> Result<T> {
        let (mut merged, own) = self.layers::<T>()?;
        overlay(&mut merged, own);
        let loaded = serde_path_to_error::deserialize(lenient::Lenient(merged));
        let loaded: T = loaded.map_err(|error| {
            let message = error.inner().to_string().replacen(" field `", " key `", 1);
            self.error::<T>(Invalid { key: error.path().to_string(), message })
        })?;
        loaded.check().map_err(|invalid| self.error::<T>(invalid))?;
        Ok(loaded)
    }

    /// Fails on the first mistake in the repository's files. The defaults are known to be sound.
    pub fn check(&self) -> Result<()> {
        files::check(self)
    }

    /// Every value of every file. This fails on the first bad one.
    pub fn settings(&self) -> Result<Vec<Setting>> {
        files::settings(self)
    }

    /// Copies the files to a folder, so that all the tools of a run read one snapshot.
    pub fn export(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder)?;
        self.files.iter().try_for_each(|(name, text)| {
            std::fs::write(folder.join(name), text).with_context(|| format!("cannot copy {name}"))
        })
    }

    fn settings_of<T: ConfigFile>(&self) -> Result<Vec<Setting>> {
        self.load::<T>()?;
        let (mut merged, own) = self.layers::<T>()?;
        overlay(&mut merged, own.clone());
        let own: HashSet<String> = leaves(own).into_iter().map(|(key, _)| key).collect();
        let overrides = T::overrides();
        let has_lines = self.text(T::NAME).is_some_and(|text| text.len() <= MOST_BYTES_WITH_LINES);
        let setting = |(key, value): (String, Value)| {
            let variable = overrides
                .iter()
                .filter(|(name, _)| *name == key)
                .find_map(|(_, name)| Some((adl_host::variable(name)?.into(), format!("${name}"))));
            let from = match own.contains(&key) {
                true if has_lines => self.place::<T>(&key),
                true => format!("{}{}", self.origin, T::NAME),
                false => "default".to_owned(),
            };
            let (value, from) = variable.unwrap_or((value, from));
            Setting { file: T::NAME, key, value, from }
        };
        Ok(leaves(merged).into_iter().map(setting).collect())
    }

    fn layers<T: ConfigFile>(&self) -> Result<(Value, Value)> {
        let parse = |origin: &str, text: &str| {
            yaml::parse(text).map_err(|yaml::Unreadable { line, message }| {
                anyhow!("{origin}{}:{line}: {message}", T::NAME)
            })
        };
        let own = self.text(T::NAME).map(|text| parse(&self.origin, text)).transpose()?;
        Ok((parse("default ", T::DEFAULTS)?, own.unwrap_or_default()))
    }

    fn place<T: ConfigFile>(&self, key: &str) -> String {
        let line = self.text(T::NAME).and_then(|text| yaml::line_of(text, key));
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{}{line}", self.origin, T::NAME)
    }

    fn error<T: ConfigFile>(&self, Invalid { key, message }: Invalid) -> anyhow::Error {
        let place = self.place::<T>(&key);
        anyhow!("{place}: {key}: {message}\n  help: docs/configuration.md lists every key")
    }
}

fn overlay(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            for (key, value) in over {
                overlay(under.entry(key).or_insert(Value::Null), value);
            }
        }
        // A heading whose entries are all commented out.
        (Value::Object(_) | Value::Array(_), Value::Null) => {}
        (under, over) => *under = over,
    }
}

fn leaves(value: Value) -> Vec<(String, Value)> {
    let Value::Object(map) = value else { return Vec::new() };
    let flatten = |(key, value): (String, Value)| match &value {
        Value::Object(inner) if !inner.is_empty() => {
            leaves(value).into_iter().map(|(rest, leaf)| (format!("{key}.{rest}"), leaf)).collect()
        }
        _ => vec![(key, value)],
    };
    map.into_iter().flat_map(flatten).collect()
}
