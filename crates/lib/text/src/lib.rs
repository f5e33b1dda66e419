//! Decoding, escaping, paths, digests and wording.

mod brackets;
mod digest;
mod encoding;
pub mod escape;
pub mod paths;
pub mod wording;

pub use brackets::line_nested_deeper_than;
pub use digest::{digest, hex};
pub use encoding::{BOM, bytes_without_bom, decode, decode_lossy, without_bom};
