//! Turns bytes into text, without the byte-order mark that some editors put first.

use std::borrow::Cow;

use anyhow::{Result, anyhow};

pub const BOM: &str = "\u{feff}";

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches(BOM)
}

pub fn bytes_without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM.as_bytes()).unwrap_or(bytes)
}

/// For a file that a person saved. Another encoding is refused, since a guess could garble it.
pub fn decode(name: impl std::fmt::Display, bytes: Vec<u8>) -> Result<String> {
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        anyhow!("{name}:{line}: this is not UTF-8\n  help: save the file with the encoding UTF-8")
    })?;
    Ok(without_bom(&text).to_owned())
}

/// For text that has to be read whatever it holds. What is not UTF-8 becomes U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes_without_bom(bytes))
}

#[test]
fn a_mark_is_dropped_and_another_encoding_is_refused_at_its_line() {
    assert_eq!(decode("a.md", "\u{feff}ñ\r\n".into()).unwrap(), "ñ\r\n");
    for (bytes, place) in [(&b"ok\nse\xf1al"[..], "a.md:2: "), (b"\xff\xfeo\0k\0", "a.md:1: ")] {
        assert!(decode("a.md", bytes.into()).unwrap_err().to_string().starts_with(place));
    }
}
