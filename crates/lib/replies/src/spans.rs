//! Finds where something that looks like a JSON object starts and ends, valid or not.
//!
//! A broken object is skipped whole, so nothing nested in it is mistaken for the answer.

/// The least that opens an edit block. Models miscount the seven signs that they are asked for.
pub(crate) const EDIT_OPENS: &str = "<<<<<";
/// The least that closes one.
pub(crate) const EDIT_CLOSES: &str = ">>>>>";

pub(crate) fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") || line.starts_with("~~~")
}

/// Whether `text` begins an object, or a list of objects. Braces in prose and code do not.
pub(crate) fn opens_object(text: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let text = text.strip_prefix('[').map_or(text, str::trim_start);
    let Some(inside) = text.strip_prefix('{').map(str::trim_start) else { return false };
    let after_key = match inside.chars().next() {
        None => return true,
        Some(quote @ ('"' | '\'')) => match inside[1..].find([quote, '\n']) {
            Some(length) => &inside[length + 2..],
            None => return inside[1..].chars().all(is_word),
        },
        Some(_) => inside.trim_start_matches(is_word),
    };
    let quoted_key_then_nothing = inside.starts_with('"') && after_key.trim_start().is_empty();
    quoted_key_then_nothing || after_key.trim_start().starts_with(':')
}

/// The length of the object that `text` begins, or `None` when it is never closed.
pub(crate) fn object_length(text: &str) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return Some(offset + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The offset of the first line that satisfies `wanted`, or the length of `text`.
pub(crate) fn first_line(text: &str, wanted: impl Fn(&str) -> bool) -> usize {
    text.split_inclusive('\n').take_while(|line| !wanted(line)).map(str::len).sum()
}

/// The line of `reply`, from 1, on which `part`, a slice of it, starts.
pub(crate) fn line_of(reply: &str, part: &str) -> usize {
    reply[..part.as_ptr().addr() - reply.as_ptr().addr()].matches('\n').count() + 1
}
