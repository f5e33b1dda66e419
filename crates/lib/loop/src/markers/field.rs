//! How each type is written in a marker's field.

use adl_dossier::{AuditDecision, CallError, ReviewDecision, Stage, StopCode, Timestamp, Verb};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::markers::{Ending, TakeoverChange};

pub(crate) trait Field: Sized {
    /// `None` leaves the field out.
    fn write(&self) -> Option<String>;
    fn read(text: &str) -> Option<Self>;
}

macro_rules! as_text {
    ($($type:ty),*) => {$(
        impl Field for $type {
            fn write(&self) -> Option<String> {
                Some(self.to_string()).filter(|text| !text.is_empty())
            }

            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}

as_text!(String, bool, u32, u64, i64, f64, Timestamp, Stage, StopCode, Verb, Ending);
as_text!(AuditDecision, ReviewDecision, CallError, TakeoverChange);

impl<T: Field> Field for Option<T> {
    fn write(&self) -> Option<String> {
        self.as_ref()?.write()
    }

    fn read(text: &str) -> Option<Self> {
        T::read(text).map(Some)
    }
}

impl Field for Vec<String> {
    fn write(&self) -> Option<String> {
        self.join(",").write()
    }

    fn read(text: &str) -> Option<Self> {
        Some(text.split(',').map(String::from).collect())
    }
}

/// A structured value, as base64 so that no text in it can end the marker.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Json<T>(pub T);

impl<T: Serialize + DeserializeOwned + Default + PartialEq> Field for Json<T> {
    fn write(&self) -> Option<String> {
        let json = serde_json::to_string(&self.0).ok().filter(|_| self.0 != T::default())?;
        // Once encoded, a key would slip past the redaction of the whole comment.
        Some(BASE64_STANDARD.encode(&*adl_secrets::redact(&json)))
    }

    fn read(text: &str) -> Option<Self> {
        serde_json::from_slice(&BASE64_STANDARD.decode(text).ok()?).ok().map(Self)
    }
}
