//! Reads a model's reply. What is cut off or ambiguous is an error, never repaired.

mod json;
mod reasoning;
mod spans;

pub use json::{Header, MAX_REPLY_BYTES, ReplyError, json_header, json_object};
pub use reasoning::without_reasoning;
