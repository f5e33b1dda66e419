//! Reads a value as the type that its key takes, however a person wrote it: `"3"`, `5_000_000`,
//! `Yes`, `OWN`. What is not certain is refused in plain words.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::{Error, Number, Value};

pub struct Lenient(pub Value);

pub fn number(value: &Value) -> Option<Number> {
    match value {
        Value::String(text) => text.trim().replace('_', "").parse().ok(),
        value => value.as_number().cloned(),
    }
}

pub fn flag(value: &Value) -> Option<bool> {
    match value.as_str().map(|word| word.trim().to_lowercase()).as_deref() {
        Some("true" | "yes" | "on") => Some(true),
        Some("false" | "no" | "off") => Some(false),
        _ => value.as_bool(),
    }
}

pub fn complaint(expected: &str, found: &Value) -> String {
    match found {
        Value::Null => format!("the value is empty; give {expected}, or remove the line"),
        found => {
            format!("expected {expected}, found {}", adl_text::escape::clip(&found.to_string(), 60))
        }
    }
}

impl Lenient {
    fn is_not(&self, expected: &str) -> Error {
        Error::custom(complaint(expected, &self.0))
    }
}

macro_rules! whole_numbers {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match number(&self.0).and_then(|number| number.as_u64()) {
                Some(count) if <$type>::try_from(count).is_ok() => visitor.visit_u64(count),
                Some(_) => Err(self.is_not(&format!("at most {}", <$type>::MAX))),
                None => Err(self.is_not("a whole number, 0 or more")),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Lenient {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Array(list) => {
                SeqDeserializer::new(list.into_iter().map(Self)).deserialize_any(visitor)
            }
            Value::Object(map) => {
                let entries = map.into_iter().map(|(key, value)| (key, Self(value)));
                MapDeserializer::new(entries).deserialize_any(visitor)
            }
            scalar => scalar.deserialize_any(visitor),
        }
    }

    whole_numbers!(deserialize_u8: u8, deserialize_u32: u32, deserialize_u64: u64);

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        number(&self.0).ok_or_else(|| self.is_not("a number such as 2.5"))?.deserialize_any(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(flag(&self.0).ok_or_else(|| self.is_not("true or false"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::String(text) => visitor.visit_string(text),
            // A fraction may have lost its spelling, as `1.10` and `5319e7` do.
            Value::Number(number) if number.is_u64() => visitor.visit_string(number.to_string()),
            _ => Err(self.is_not("text, in quotes")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Array(_) => self.deserialize_any(visitor),
            // A heading whose entries are all commented out.
            Value::Null => Self(Value::Array(Vec::new())).deserialize_any(visitor),
            _ => Err(self.is_not("a list such as [one, two]")),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Object(_) => self.deserialize_any(visitor),
            _ => Err(self.is_not("indented `key: value` lines")),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        keys: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            Value::Object(_) => self.deserialize_any(visitor),
            _ => Err(self.is_not(&format!("keys indented under it ({})", keys.join(", ")))),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &str,
        words: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let given = self.0.as_str().unwrap_or_default().trim();
        match words.iter().find(|word| word.eq_ignore_ascii_case(given)) {
            Some(word) => visitor.visit_enum(word.into_deserializer()),
            None => Err(self.is_not(&format!("one of {}", words.join(", ")))),
        }
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u16 f32 char str bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Lenient {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
