//! Reads a file that a person saved: config, an issue's text, a saved dossier.

mod digest;
pub mod escape;
pub mod paths;
pub mod wording;

pub use digest::*;

use anyhow::{Result, anyhow};

/// The text without its byte-order mark. Another encoding is refused, since a guess could garble it.
pub fn decode(name: impl std::fmt::Display, bytes: Vec<u8>) -> Result<String> {
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        anyhow!("{name}:{line}: this is not UTF-8\n  help: save the file with the encoding UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

#[test]
fn a_mark_is_dropped_and_another_encoding_is_refused_at_its_line() {
    assert_eq!(decode("a.md", "\u{feff}ñ\r\n".into()).unwrap(), "ñ\r\n");
    for (bytes, place) in [(&b"ok\nse\xf1al"[..], "a.md:2: "), (b"\xff\xfeo\0k\0", "a.md:1: ")] {
        assert!(decode("a.md", bytes.into()).unwrap_err().to_string().starts_with(place));
    }
}
