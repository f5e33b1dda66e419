//! Finds each file's section among commit messages, mail headers and statistics.

use bstr::ByteSlice;

use crate::cursor::Cursor;
use crate::{DAMAGED, Error, FileDiff, header, hunk};

const UNENDED: &str =
    "produce the diff again; after `$(git diff)`, pass it on with `printf '%s\\n'`";

/// Parses a diff. Blank input is an empty diff; any other input without a file is an error.
pub fn parse(input: &[u8]) -> Result<Vec<FileDiff<'_>>, Error> {
    let mut cursor = Cursor::new(input);
    let mut files = Vec::new();
    // The message of a mailed patch is not indented, so it may start a line with anything.
    let mut in_mail_message = false;
    while !cursor.rest().is_empty() {
        if let Some(file) = section(&mut cursor)? {
            files.push(file);
            in_mail_message = false;
            continue;
        }
        in_mail_message |= cursor.at("From ");
        if let Some((problem, help)) = unaccounted(cursor.peek(), in_mail_message) {
            return Err(cursor.error(problem, help));
        }
        cursor.take();
    }
    if files.is_empty() && !input.trim_ascii().is_empty() {
        let (problem, help) = match input {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("the input is UTF-16", "save it as UTF-8"),
            _ => ("the input holds no unified diff", "pipe in `git diff` or `diff -u`"),
        };
        return Err(Cursor::new(input).error(problem, help));
    }
    Ok(files)
}

fn section<'a>(cursor: &mut Cursor<'a>) -> Result<Option<FileDiff<'a>>, Error> {
    let start = *cursor;
    let mut file = if cursor.at("diff --git ") {
        header::git(cursor)?
    } else if let Some(file) = header::plain(cursor) {
        if !file.binary && !cursor.at("@@") {
            return Err(start.error("a file header has no hunk under it", DAMAGED));
        }
        file
    } else if let Some(file) = header::plain_binary(cursor) {
        file
    } else {
        return Ok(None);
    };
    file.header = cursor.since(start);
    if file.path().is_empty() {
        return Err(start.error("the header names no file", DAMAGED));
    }
    if file.header.contains(&b'\r') {
        return Err(start.error("the diff's own lines mix CRLF and LF ends", DAMAGED));
    }
    if file.binary {
        skip_binary_payload(cursor);
    } else {
        while cursor.at("@@") {
            hunk::read(cursor, &mut file)?;
        }
        refuse_surplus(*cursor, &file)?;
    }
    file.raw = cursor.since(start);
    if is_cut(file.raw) {
        return Err(cursor.error("the last line has no line end, so it may be cut short", UNENDED));
    }
    Ok(Some(file))
}

/// Git and diff end every line. These two say nothing that a cut could take away.
fn is_cut(section: &[u8]) -> bool {
    let last = section.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_note = last.starts_with(b"\\")
        || (last.starts_with(b"Binary files ") && last.ends_with(b" differ"));
    !last.is_empty() && !is_note
}

fn skip_binary_payload(cursor: &mut Cursor) {
    while cursor.at("literal ") || cursor.at("delta ") {
        cursor.take();
        // Base 85 has no space, so a lost blank line cannot hide the sections after it.
        while !cursor.peek().contains(&b' ') && !cursor.take().is_empty() {}
    }
}

/// Changed lines past the end of a hunk would otherwise go uncounted and unchecked.
fn refuse_surplus(mut cursor: Cursor, file: &FileDiff) -> Result<(), Error> {
    while cursor.take_after(" ").is_some() {}
    let is_mail_signature = matches!(cursor.peek(), b"-- " | b"--");
    let is_next_file = cursor.at("--- ") && cursor.next_line().at("+++ ");
    if cursor.at("+") || (cursor.at("-") && !is_mail_signature && !is_next_file) {
        let problem = format!("a changed line of {:?} lies outside every hunk", file.path());
        return Err(cursor.error(problem, DAMAGED));
    }
    Ok(())
}

/// The problem and the remedy, for a line between sections that stands for a change.
fn unaccounted(line: &[u8], in_mail_message: bool) -> Option<(&'static str, &'static str)> {
    const MERGE: &str = "finish the merge, or compare two commits: `git diff BASE HEAD`";
    let starts = |prefix: &str| line.starts_with(prefix.as_bytes());
    Some(if starts("diff --cc ") || starts("diff --combined ") {
        ("a combined diff of a merge cannot be measured", MERGE)
    } else if starts("@@ -") || starts("@@@ -") {
        ("a hunk has no file header above it", DAMAGED)
    } else if in_mail_message {
        return None;
    } else if starts("* Unmerged path ") {
        ("a file is still unmerged", MERGE)
    } else if starts("Only in ") && line.contains_str(": ") {
        ("a file on one side only is named but not shown", "add -N: `diff -ruN OLD NEW`")
    } else if starts("Submodule ") && line.contains_str("..") {
        ("a submodule's change is only summarised", "use `git diff --submodule=short`")
    } else if (starts("Symbolic links ") || starts("Files ")) && line.ends_with(b" differ")
        || starts("File ") && line.contains_str(" while file ")
    {
        ("a change is named but not shown", "use `git diff --no-index OLD NEW`")
    } else {
        return None;
    })
}
