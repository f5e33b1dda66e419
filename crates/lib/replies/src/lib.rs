//! Reads a model's reply. What is cut off or ambiguous is an error, never repaired.

mod error;
mod json;
mod line_ends;
mod patch;
mod reasoning;
mod requests;
mod spans;
mod word;

pub use error::{MAX_REPLY_BYTES, ReplyError};
pub use json::{Header, json_header, json_object};
pub use line_ends::with_line_feeds;
pub use patch::{Change, Edit, MAX_EDITS, PatchError, PatchReply, patch_reply};
pub use reasoning::without_reasoning;
pub use requests::requests;
pub use word::word;
