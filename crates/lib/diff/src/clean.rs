//! Undoes what terminals and editors do to a saved diff.

use std::borrow::Cow;

use bstr::ByteSlice;

const ESCAPE: u8 = 0x1b;

/// Removes a BOM, colours, and CRLF ends on the diff's own lines; borrows when there are none.
///
/// The first header line decides, so escapes and carriage returns in a file's content survive.
pub fn clean(input: &[u8]) -> Cow<'_, [u8]> {
    let input = input.strip_prefix(b"\xef\xbb\xbf").unwrap_or(input);
    let mut text = Cow::Borrowed(input);
    let Some(header) = input.lines_with_terminator().find(|line| is_header(line)) else {
        return text;
    };
    if header.contains(&ESCAPE) {
        text = Cow::Owned(without_colour(&text));
    }
    if header.ends_with(b"\r\n") {
        text = Cow::Owned(text.replace("\r\n", "\n"));
    }
    text
}

fn is_header(mut line: &[u8]) -> bool {
    while let Some(rest) = after_colour(line) {
        line = rest;
    }
    line.starts_with(b"diff --") || line.starts_with(b"+++ ")
}

fn without_colour(mut text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    while let Some(at) = memchr::memchr(ESCAPE, text) {
        plain.extend_from_slice(&text[..at]);
        text = after_colour(&text[at..]).unwrap_or_else(|| {
            plain.push(ESCAPE);
            &text[at + 1..]
        });
    }
    plain.extend_from_slice(text);
    plain
}

/// What follows the colour sequence that `text` starts with.
fn after_colour(text: &[u8]) -> Option<&[u8]> {
    let text = text.strip_prefix(&[ESCAPE, b'['])?;
    text[text.find_not_byteset("0123456789;")?..].strip_prefix(b"m")
}
