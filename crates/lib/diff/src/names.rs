//! File names in header lines: quoting, prefixes, and spaces with nothing to delimit them.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::cursor::split_at_byte;

/// Bounds the work per space when a header line is split.
const LONGEST_PREFIX: usize = 255;

pub(crate) type Name<'a> = Cow<'a, [u8]>;

/// A name that fills `text`, quoted or not.
pub(crate) fn whole(text: &[u8]) -> Name<'_> {
    match unquote(text) {
        Some((name, b"")) => Cow::Owned(name),
        _ => Cow::Borrowed(text),
    }
}

/// The name on a `---` or `+++` line, or `None` for `/dev/null`.
pub(crate) fn labelled(text: &[u8]) -> Option<Name<'_>> {
    let name = whole(split_at_byte(text, b'\t').map_or(text, |(name, _date)| name));
    (*name != *b"/dev/null").then_some(name)
}

/// The two names in `text`, with `separator` between them, when that can be told.
pub(crate) fn pair<'a>(text: &'a [u8], separator: &str) -> Option<(Name<'a>, Name<'a>)> {
    if let Some((old, rest)) = unquote(text) {
        return Some((Cow::Owned(old), whole(rest.strip_prefix(separator.as_bytes())?)));
    }
    let splits =
        || text.find_iter(separator).map(|at| (&text[..at], &text[at + separator.len()..]));
    let only = |fits: fn(&[u8]) -> bool| {
        let mut fitting = splits().filter(|(_, new)| fits(new));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let (old, new) = splits()
        .find(|(old, new)| new.starts_with(b"\"") || shared(old, new).is_some())
        .or_else(|| only(|_| true))
        .or_else(|| only(|new| new.starts_with(b"b/")))?;
    Some((Cow::Borrowed(old), whole(new)))
}

/// The old and new path, without prefixes.
pub(crate) fn paths(old: Option<&[u8]>, new: Option<&[u8]>) -> (Option<String>, Option<String>) {
    if let Some(path) = old.zip(new).and_then(|(old, new)| shared(old, new)) {
        return (Some(text(path)), Some(text(path)));
    }
    let strip = |name: Option<&[u8]>, prefix: &[u8]| match name {
        Some(name) => name.strip_prefix(prefix).map(|path| Some(text(path))),
        None => Some(None),
    };
    strip(old, b"a/").zip(strip(new, b"b/")).unwrap_or_else(|| (old.map(text), new.map(text)))
}

/// Whether `name` is `path`, with or without a prefix.
pub(crate) fn spells(name: &[u8], path: &str) -> bool {
    let is_path = |name: &[u8]| name == path.as_bytes() || text(name) == path;
    after_prefix(name).is_some_and(is_path) || is_path(name)
}

pub(crate) fn text(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}

/// The one path that both names spell, with no prefixes or under any two.
fn shared<'a>(old: &'a [u8], new: &[u8]) -> Option<&'a [u8]> {
    if old == new {
        return Some(old);
    }
    after_prefix(old).filter(|path| Some(*path) == after_prefix(new))
}

fn after_prefix(name: &[u8]) -> Option<&[u8]> {
    let end = memchr::memchr2(b'/', b':', &name[..name.len().min(LONGEST_PREFIX)])?;
    (end > 0).then(|| &name[end + 1..])
}

/// Decodes the C-quoted string that `text` starts with, and returns what follows it too.
fn unquote(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let mut bytes = text.strip_prefix(b"\"")?.iter();
    let mut name = Vec::new();
    loop {
        name.push(match *bytes.next()? {
            b'"' => return Some((name, bytes.as_slice())),
            b'\\' => match *bytes.next()? {
                b'a' => 0x07,
                b'b' => 0x08,
                b'f' => 0x0c,
                b'v' => 0x0b,
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                first @ b'0'..=b'3' => {
                    let digits = [first, *bytes.next()?, *bytes.next()?];
                    u8::from_str_radix(digits.to_str().ok()?, 8).ok()?
                }
                other => other,
            },
            byte => byte,
        });
    }
}
