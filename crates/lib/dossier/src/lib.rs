//! The dossier: one JSON object that flows down the pipe. Each tool reads the keys it needs, adds
//! its own and passes the rest on unparsed.

/// Enums whose variants are stored, printed and read as one word in snake case.
macro_rules! keywords {
    ($($(#[$attribute:meta])* pub enum $name:ident $variants:tt)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[derive(strum::Display, strum::EnumString, strum::EnumIter)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        $(#[$attribute])*
        pub enum $name $variants
    )*};
}

mod action;
mod container;
mod context;
mod control;
mod conversation;
mod decision;
mod evidence;
mod finding;
mod growth;
mod item;
mod ledger;
mod lookup;
mod merge;
mod patch;
mod permission;
mod plan;
mod prompt;
mod review;
mod schema;
mod state;
mod task;
mod tests_seen;
mod verdict;

pub use action::*;
pub use container::*;
pub use context::*;
pub use control::*;
pub use conversation::*;
pub use decision::*;
pub use evidence::*;
pub use finding::*;
pub use growth::*;
pub use item::*;
pub use jiff::Timestamp;
pub use ledger::*;
pub use lookup::*;
pub use merge::*;
pub use patch::*;
pub use permission::*;
pub use plan::*;
pub use prompt::*;
pub use review::*;
pub use schema::schema;
pub use state::*;
pub use task::*;
pub use tests_seen::*;
pub use verdict::*;

/// Names the top-level key under which a type is stored.
macro_rules! section {
    ($key:literal, $type:ty) => {
        impl $crate::Section for $type {
            const KEY: &'static str = $key;
        }
    };
}
use section;

// How a `Timestamp` appears in the schema, since schemars does not know the type.
#[derive(schemars::JsonSchema)]
#[schemars(inline, extend("format" = "date-time"))]
#[expect(dead_code, reason = "only its shape is used")]
struct Time(String);

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
