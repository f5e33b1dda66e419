//! Reads YAML within bounds. The library is no longer maintained, so no other module here knows it.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

// Aliases can make a small file expand without end.
const MOST_VALUES: usize = 20_000;
const MOST_EXPANDED_BYTES: usize = 4 << 20;
/// The library's own limit, which it applies only after a scan that is quadratic in the depth.
const DEEPEST: usize = 128;

/// Text that is not YAML, or is too much of it.
pub struct Unreadable {
    pub line: usize,
    pub message: String,
}

pub fn parse(text: &str) -> Result<Value, Unreadable> {
    let text = &with_plain_spaces(text);
    if let Some(line) = adl_text::line_nested_deeper_than(text, DEEPEST) {
        return Err(Unreadable { line, message: format!("brackets nest over {DEEPEST} deep") });
    }
    let left = Left { values: MOST_VALUES.into(), bytes: MOST_EXPANDED_BYTES.into() };
    match Bounded(&left).deserialize(serde_yaml::Deserializer::from_str(text)) {
        Ok(Value::Null) => Ok(Value::Object(Map::new())),
        Ok(value @ Value::Object(_)) => Ok(value),
        Ok(_) => Err(Unreadable {
            line: line_of(text, "").unwrap_or(1),
            message: "expected `key: value` lines, with a space after each colon".into(),
        }),
        Err(error) => {
            let line = error.location().map_or(1, |location| location.line());
            let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
            let message = match source.trim_start_matches(' ') {
                rest if rest.starts_with('\t') => "it is indented with a tab; use spaces".into(),
                rest if rest.starts_with("```") => "a code fence is not YAML; remove it".into(),
                _ if error.location().is_none() => error.to_string(),
                _ => format!(
                    "{error}\n  | {}{}",
                    adl_text::escape::clip(source, 100),
                    advice(source)
                ),
            };
            Err(Unreadable { line, message })
        }
    }
}

fn advice(line: &str) -> &'static str {
    let value = line.split_once(": ").or(line.split_once("- ")).map_or("", |(_, value)| value);
    match value.starts_with(['*', '@', '%', '`']) || value.contains(": ") {
        true => "\n  help: if the value is text, put it in quotes",
        false => "",
    }
}

/// Text copied from a web page has no-break spaces, which YAML takes for letters.
fn with_plain_spaces(text: &str) -> String {
    text.replace('\u{a0}', " ")
}

/// The line of a key such as `a.b[2]`, or of the nearest key above it that the text has.
pub fn line_of(text: &str, key: &str) -> Option<usize> {
    let text = &with_plain_spaces(text);
    let ends = [key.len()].into_iter().chain(key.rmatch_indices(['.', '[']).map(|(at, _)| at));
    // The library gives positions in errors only, so this fails on purpose at the key.
    ends.map(|end| Seek(&key[..end])).find_map(|seek| {
        let found = seek.deserialize(serde_yaml::Deserializer::from_str(text));
        found.err()?.location().map(|location| location.line())
    })
}

/// A key that a check may refuse, so that the error has the key's own line.
struct Key<Check>(Check);

impl<'de, Check: FnOnce(&str) -> Result<(), String>> DeserializeSeed<'de> for Key<Check> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<Check: FnOnce(&str) -> Result<(), String>> Visitor<'_> for Key<Check> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        self.0(key).map(|()| key.to_owned()).map_err(E::custom)
    }
}

struct Left {
    values: Cell<usize>,
    bytes: Cell<usize>,
}

impl Left {
    fn take_value(&self) -> Result<(), String> {
        let left = self.values.get().checked_sub(1);
        left.map(|left| self.values.set(left)).ok_or_else(|| over(MOST_VALUES, "values"))
    }

    fn take_text(&self, text: &str) -> Result<(), String> {
        let left = self.bytes.get().checked_sub(text.len());
        left.map(|left| self.bytes.set(left)).ok_or_else(|| over(MOST_EXPANDED_BYTES >> 20, "MiB"))
    }
}

fn over(limit: usize, unit: &str) -> String {
    format!("with its aliases, the file is over the limit of {limit} {unit}")
}

#[derive(Clone, Copy)]
struct Bounded<'a>(&'a Left);

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.0.take_value().map_err(de::Error::custom)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $type:ty),*) => {
        $(fn $visit<E>(self, value: $type) -> Result<Value, E> { Ok(value.into()) })*
    };
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plain value; put text that starts with `!` in quotes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.0.take_text(text).map(|()| text.into()).map_err(E::custom)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| seq.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) =
            map.next_key_seed(Key(|key: &str| match object.contains_key(key) {
                true => Err(format!("`{key}` is set twice")),
                false => self.0.take_text(key),
            }))?
        {
            object.insert(key, map.next_value_seed(self)?);
        }
        Ok(object.into())
    }
}

/// What is left of a key's path. A key may itself hold dots, as `Cargo.lock` does.
struct Seek<'a>(&'a str);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a place")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<(), A::Error> {
        let step = self.0.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let (index, rest) = step.ok_or_else(|| de::Error::custom("found"))?;
        for _ in 0..index.parse().unwrap_or(0) {
            seq.next_element::<IgnoredAny>()?;
        }
        seq.next_element_seed(Seek(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let path = self.0.strip_prefix('.').unwrap_or(self.0);
        let is_other =
            |key: &str| if key == path || path.is_empty() { Err("found".into()) } else { Ok(()) };
        while let Some(key) = map.next_key_seed(Key(is_other))? {
            match path.strip_prefix(&key).filter(|rest| rest.starts_with(['.', '['])) {
                Some(rest) => map.next_value_seed(Seek(rest))?,
                None => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }
}
