//! Tells a file's path from the decoration and prose that models put around it.

use crate::spans::is_fence;

const LABELS: [&str; 6] = ["file", "path", "filename", "file path", "filepath", "new file"];
/// A line with spaces that starts with one of these is a sentence, not a path.
const SENTENCE_STARTS: [&str; 24] = [
    "add", "also", "and", "change", "changes", "create", "edit", "file", "finally", "first", "fix",
    "for", "here", "i", "in", "modify", "new", "next", "now", "replace", "see", "the", "then",
    "update",
];

pub(super) enum Mention<'a> {
    None,
    One(&'a str),
    Unclear,
}

/// The path, when `line` holds nothing else.
pub(super) fn alone(line: &str) -> Option<&str> {
    if is_fence(line) {
        // As in ```rust:src/a.rs and ```rust title="src/a.rs".
        let info = line.trim().trim_start_matches(['`', '~']).trim_end_matches('"');
        return info.rsplit([':', ' ', '=', '"']).next().filter(|word| is_file_like(word));
    }
    let text = undecorated(line);
    if let Some(quoted) = between(text, "`").or_else(|| between(text, "\"")) {
        return Some(quoted).filter(|path| !path.is_empty() && !path.contains(['`', '"']));
    }
    let is_path = match text.split_once(' ') {
        Some((first, _)) => {
            has_extension(text)
                && !text.contains([':', ',', '`'])
                && !SENTENCE_STARTS.iter().any(|word| word.eq_ignore_ascii_case(first))
        }
        // `Makefile` and `LICENSE` are files; `Then:` and `### Changes` are not.
        None if !is_file_like(text) => {
            let is_word = text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
            is_word
                && text.starts_with(char::is_alphanumeric)
                && (text == line.trim() || text.ends_with("file"))
        }
        None => !text.starts_with('<'),
    };
    is_path.then_some(text)
}

/// Whether `line` is a path beyond doubt: not a lone word, nor an item in a list of files.
pub(super) fn names_file(line: &str) -> bool {
    let is_listed = ["- ", "* "].iter().any(|bullet| line.trim_start().starts_with(bullet));
    let is_plain = |path: &str| is_file_like(path) && !path.contains([' ', ':']);
    !is_listed && alone(line).is_some_and(is_plain)
}

/// The file that a sentence speaks of. Only one in backticks is trusted.
pub(super) fn in_prose(line: &str) -> Mention<'_> {
    let words = line.split([' ', '`', '*', '"', '\'', ',', ':']);
    let mut files = words.map(|word| word.trim_end_matches('.')).filter(|word| is_file_like(word));
    match (files.next(), files.next()) {
        (None, _) => Mention::None,
        (Some(path), None) if line.contains(&format!("`{path}`")) => Mention::One(path),
        _ => Mention::Unclear,
    }
}

/// The path on a `DELETE path` line.
pub(super) fn deletion(line: &str) -> Option<&str> {
    let line = line.trim();
    let line = between(line, "`").or_else(|| between(line, "**")).unwrap_or(line);
    let path = line.strip_prefix("DELETE ").or_else(|| line.strip_prefix("DELETE: "))?.trim();
    Some(between(path, "`").unwrap_or(path))
}

/// The path on a line such as `- Delete a.rs`, which may be an edit or only a remark.
pub(super) fn deletion_in_prose(line: &str) -> Option<&str> {
    let (verb, path) = undecorated(line).split_once(' ')?;
    let path = path.trim_end_matches('.').trim_matches(['`', '*']);
    let is_deletion = verb.trim_matches(['*', ':']).eq_ignore_ascii_case("delete");
    (is_deletion && is_file_like(path) && !path.contains(' ')).then_some(path)
}

fn undecorated(line: &str) -> &str {
    let mut text = line.trim();
    if let Some((lead, rest)) = text.split_once(' ') {
        let is_number = lead.strip_suffix('.').is_some_and(|n| n.parse::<u8>().is_ok());
        if is_number || matches!(lead, "-" | "*" | "//") || lead.bytes().all(|b| b == b'#') {
            text = rest.trim_start();
        }
    }
    text = text.trim_matches(['*', ':']);
    match text.split_once(':') {
        Some((label, path))
            if LABELS.iter().any(|known| known.eq_ignore_ascii_case(label.trim_matches('*'))) =>
        {
            path.trim_matches(['*', ' '])
        }
        _ => text,
    }
}

fn between<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    text.strip_prefix(mark)?.strip_suffix(mark)
}

pub(super) fn is_file_like(word: &str) -> bool {
    has_extension(word) || (word.contains('/') && word.contains(char::is_alphanumeric))
}

fn has_extension(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(|c: char| c.is_ascii_alphanumeric())
            && extension.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    })
}
