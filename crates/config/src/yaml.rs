//! The only module that knows the YAML library, which is no longer maintained.

use std::cell::Cell;
use std::fmt;

use anyhow::{Result, anyhow, bail};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// Aliases can make a small file expand without end.
const MOST_VALUES: usize = 20_000;

pub fn parse(text: &str) -> Result<Value> {
    let left = Cell::new(MOST_VALUES);
    match Bounded(&left).deserialize(serde_yaml::Deserializer::from_str(text)) {
        Ok(Value::Null) => Ok(Value::Object(Map::new())),
        Ok(value @ Value::Object(_)) => Ok(value),
        Ok(_) => bail!("expected `key: value` lines"),
        Err(error) => {
            let line = error.location().map_or(1, |location| location.line());
            let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
            if source.trim_start_matches(' ').starts_with('\t') {
                bail!("line {line} is indented with a tab; YAML needs spaces");
            }
            Err(anyhow!(error))
        }
    }
}

/// The line of a key such as `a.b[2]`, or of the nearest key above it that the text has.
pub fn line_of(text: &str, key: &str) -> Option<usize> {
    let path: Vec<&str> = key.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
    // The library gives positions in errors only, so this fails on purpose at the key.
    (1..=path.len()).rev().find_map(|length| {
        let found = Seek(&path[..length]).deserialize(serde_yaml::Deserializer::from_str(text));
        found.err()?.location().map(|location| location.line())
    })
}

#[derive(Clone, Copy)]
struct Bounded<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        let too_many = || de::Error::custom(format!("more than {MOST_VALUES} values"));
        self.0.set(self.0.get().checked_sub(1).ok_or_else(too_many)?);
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

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plain value; put text that starts with `!` in quotes")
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
        while let Some(key) = map.next_key::<String>()? {
            if object.insert(key.clone(), map.next_value_seed(self)?).is_some() {
                return Err(de::Error::custom(format!("`{key}` is set twice in the block")));
            }
        }
        Ok(object.into())
    }
}

struct Seek<'a>(&'a [&'a str]);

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
        let (step, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("found"))?;
        for _ in 0..step.parse().unwrap_or(0) {
            seq.next_element::<IgnoredAny>()?;
        }
        seq.next_element_seed(Seek(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (step, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("found"))?;
        while let Some(key) = map.next_key::<String>()? {
            if key == *step {
                map.next_value_seed(Seek(rest))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
