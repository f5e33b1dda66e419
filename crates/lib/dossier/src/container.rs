//! The dossier itself: top-level keys kept as raw JSON until a tool asks for one.

use std::borrow::Cow;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Entry, Patch};

/// The newest format this build reads, and the one it writes.
pub const FORMAT: u32 = 1;
const DIFF: &str = "diff";

/// A type stored under one top-level key.
pub trait Section: Serialize + DeserializeOwned {
    const KEY: &'static str;
}

/// Input that is not a dossier, or lacks what the tool needs.
#[derive(Debug)]
pub struct Malformed(pub String);

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Malformed {}

type Result<T> = std::result::Result<T, Malformed>;

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Value {
    Json(Box<RawValue>),
    /// A diff as it came from git or stdin, escaped only if it is printed.
    Bytes(Bytes),
}

#[derive(Clone, Debug)]
pub struct Dossier {
    keys: IndexMap<String, Value>,
    added: Vec<String>,
}

impl Default for Dossier {
    fn default() -> Self {
        let format = ("format".to_owned(), Value::Json(raw(&FORMAT)));
        Self { keys: IndexMap::from([format]), added: Vec::new() }
    }
}

impl Dossier {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let keys: IndexMap<String, Box<RawValue>> = serde_json::from_slice(json)
            .map_err(|error| Malformed(format!("the input is not one JSON object: {error}")))?;
        let mut dossier = Self::default();
        dossier.keys.extend(keys.into_iter().map(|(key, json)| (key, Value::Json(json))));
        match dossier.read::<u32>("format")? {
            Some(format) if format > FORMAT => Err(Malformed(format!(
                "the dossier has format {format} and this adl reads up to {FORMAT}; upgrade adl"
            ))),
            _ => Ok(dossier),
        }
    }

    /// A dossier that holds a diff alone, as when one is piped in.
    pub fn of_diff(diff: Vec<u8>) -> Self {
        let mut dossier = Self::default();
        dossier.keys.insert(DIFF.to_owned(), Value::Bytes(Bytes(diff)));
        dossier
    }

    pub fn has<T: Section>(&self) -> bool {
        self.raw(T::KEY).is_some()
    }

    pub fn get<T: Section>(&self) -> Result<Option<T>> {
        self.read(T::KEY)
    }

    pub fn get_or_default<T: Section + Default>(&self) -> Result<T> {
        Ok(self.get()?.unwrap_or_default())
    }

    /// The section, or an error that names the tool that adds it.
    pub fn require<T: Section>(&self, added_by: &str) -> Result<T> {
        self.get()?.ok_or_else(|| {
            Malformed(format!("the dossier has no `{}`; pipe it through {added_by} first", T::KEY))
        })
    }

    pub fn set<T: Section>(&mut self, section: &T) {
        self.set_raw(T::KEY, raw(section));
    }

    pub fn remove<T: Section>(&mut self) {
        self.take_raw(T::KEY);
    }

    /// The change between `range.base` and `range.head`, or the diff that was piped in.
    pub fn diff(&self) -> Result<Option<Cow<'_, [u8]>>> {
        match self.keys.get(DIFF) {
            Some(Value::Bytes(bytes)) => Ok(Some(Cow::Borrowed(&bytes.0))),
            _ => Ok(self.read::<Bytes>(DIFF)?.map(|bytes| Cow::Owned(bytes.0))),
        }
    }

    pub fn set_diff(&mut self, diff: Vec<u8>) {
        self.insert(DIFF, Value::Bytes(Bytes(diff)));
    }

    /// What a gate judges: the candidate's diff when there is one, else `diff`.
    pub fn judged_diff(&self) -> Result<Option<Cow<'_, [u8]>>> {
        match self.get::<Patch>()? {
            Some(patch) => Ok(Some(Cow::Owned(patch.diff.0))),
            None => self.diff(),
        }
    }

    /// Appends to the ledger, which only grows.
    pub fn record(&mut self, entry: &Entry) -> Result<()> {
        self.append(<Vec<Entry>>::KEY, entry)
    }

    /// Appends to a list and leaves its earlier members unparsed.
    pub fn append(&mut self, key: &str, member: &impl Serialize) -> Result<()> {
        let mut members: Vec<Box<RawValue>> = self.read(key)?.unwrap_or_default();
        members.push(raw(member));
        self.set_raw(key, raw(&members));
        Ok(())
    }

    pub fn raw(&self, key: &str) -> Option<&RawValue> {
        match self.keys.get(key) {
            Some(Value::Json(json)) if json.get() != "null" => Some(json),
            _ => None,
        }
    }

    pub fn set_raw(&mut self, key: &str, json: Box<RawValue>) {
        self.insert(key, Value::Json(json));
    }

    pub fn take_raw(&mut self, key: &str) -> Option<Box<RawValue>> {
        match self.keys.shift_remove(key)? {
            Value::Json(json) => Some(json),
            Value::Bytes(bytes) => Some(raw(&bytes)),
        }
    }

    /// The keys set since the dossier was read, and whatever says that the stage has halted.
    pub fn into_added(mut self) -> Self {
        let added = std::mem::take(&mut self.added);
        self.keys.retain(|key, _| added.contains(key) || key == "stop" || key == "again");
        self
    }

    fn insert(&mut self, key: &str, value: Value) {
        self.added.push(key.to_owned());
        self.keys.insert(key.to_owned(), value);
    }

    fn read<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let Some(json) = self.raw(key) else { return Ok(None) };
        serde_json::from_str(json.get()).map(Some).map_err(|_| invalid::<T>(key, json))
    }
}

/// Parses again to name the field, since serde's line and column count from the section's start.
#[cold]
fn invalid<T: DeserializeOwned>(key: &str, json: &RawValue) -> Malformed {
    let mut source = serde_json::Deserializer::from_str(json.get());
    let Err(error) = serde_path_to_error::deserialize::<_, T>(&mut source) else {
        return Malformed(format!("the dossier's `{key}` is not valid"));
    };
    let field = match error.path().to_string() {
        path if path == "." => key.to_owned(),
        path if path.starts_with('[') => format!("{key}{path}"),
        path => format!("{key}.{path}"),
    };
    let problem = error.inner().to_string();
    let problem = problem.rsplit_once(" at line ").map_or(&*problem, |(problem, _)| problem);
    Malformed(format!("the dossier's `{field}` is not valid: {problem}"))
}

fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("dossier types have string keys, so they always serialize")
}

impl Serialize for Dossier {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.keys.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Dossier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let keys = IndexMap::<String, Box<RawValue>>::deserialize(deserializer)?;
        let keys = keys.into_iter().map(|(key, json)| (key, Value::Json(json))).collect();
        Ok(Self { keys, added: Vec::new() })
    }
}

/// Bytes that travel exactly: a JSON string when they are UTF-8, else `{"base64": "…"}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, schemars::JsonSchema)]
#[schemars(with = "Encoded")]
pub struct Bytes(pub Vec<u8>);

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "expected a string, or an object with `base64`")]
enum Encoded<'a> {
    Text(Cow<'a, str>),
    Binary { base64: String },
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match std::str::from_utf8(&self.0) {
            Ok(text) => Encoded::Text(text.into()),
            Err(_) => Encoded::Binary { base64: BASE64_STANDARD.encode(&self.0) },
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        match Encoded::deserialize(deserializer)? {
            Encoded::Text(text) => Ok(Self(text.into_owned().into_bytes())),
            Encoded::Binary { base64 } => {
                BASE64_STANDARD.decode(base64).map(Self).map_err(serde::de::Error::custom)
            }
        }
    }
}
