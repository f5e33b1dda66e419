//! The lines above a file's hunks.

use bstr::ByteSlice;

use crate::cursor::{Cursor, split_at_byte};
use crate::names::{self, Name};
use crate::{DAMAGED, Error, FileDiff, Hidden, Mode, Status};

/// The id of the empty blob, in SHA-1 and SHA-256 repositories.
const EMPTY_BLOBS: [&str; 2] = [
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
];

/// Reads `diff --git` and the header lines under it.
pub(crate) fn git<'a>(cursor: &mut Cursor<'a>) -> Result<FileDiff<'a>, Error> {
    let start = *cursor;
    let title = names::pair(cursor.take_after("diff --git ").unwrap_or_default(), " ");
    let mut file = FileDiff::default();
    while extended_line(cursor, &mut file)? {}
    let labels = labels(cursor).map(|(old, new)| (names::labelled(old), names::labelled(new)));
    let labelled = labels.is_some();
    file.hidden = Hidden::take(cursor);
    file.binary = file.hidden.is_some()
        || cursor
            .take_after("GIT binary patch")
            .or_else(|| cursor.take_after("Binary files "))
            .is_some();
    name_sides(&mut file, title, labels).map_err(|problem| start.error(problem, DAMAGED))?;
    if !file.binary && !cursor.at("@@") && (labelled || promises_hunks(&file)) {
        return Err(start.error(format!("the changes to {:?} are missing", file.path()), DAMAGED));
    }
    Ok(file)
}

/// Reads the `---` and `+++` lines of a diff that git did not write, if they are at the cursor.
pub(crate) fn plain<'a>(cursor: &mut Cursor<'a>) -> Option<FileDiff<'a>> {
    let (old, new) = labels(cursor)?;
    let (mut old_path, mut new_path) =
        names::paths(names::labelled(old).as_deref(), names::labelled(new).as_deref());
    // `diff -N` dates the missing side at the epoch, in local time.
    let at_epoch =
        |label: &[u8]| label.contains_str("\t1970-01-01 ") || label.contains_str("\t1969-12-31 ");
    let mut status = Status::Modified;
    if old_path.is_none() || (at_epoch(old) && cursor.at("@@ -0,0 ")) {
        (status, old_path) = (Status::Added, None);
    } else if new_path.is_none() || (at_epoch(new) && cursor.peek().contains_str(" +0,0 @@")) {
        (status, new_path) = (Status::Deleted, None);
    }
    let hidden = Hidden::take(cursor);
    Some(FileDiff {
        old_path,
        new_path,
        status,
        hidden,
        binary: hidden.is_some(),
        ..FileDiff::default()
    })
}

/// Reads the one line that plain `diff` prints for a binary file, if it is at the cursor.
pub(crate) fn plain_binary<'a>(cursor: &mut Cursor<'a>) -> Option<FileDiff<'a>> {
    let both = cursor.peek().strip_prefix(b"Binary files ")?.strip_suffix(b" differ")?;
    let (old, new) = names::pair(both, " and ")?;
    let (old_path, new_path) = names::paths(Some(&old), Some(&new));
    cursor.take();
    Some(FileDiff {
        old_path,
        new_path,
        binary: true,
        hidden: Hidden::take(cursor),
        ..FileDiff::default()
    })
}

fn labels<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a [u8], &'a [u8])> {
    let mut ahead = *cursor;
    let labels = (ahead.take_after("--- ")?, ahead.take_after("+++ ")?);
    *cursor = ahead;
    Some(labels)
}

/// Takes one of git's extended header lines; false when the cursor is at none.
fn extended_line<'a>(cursor: &mut Cursor<'a>, file: &mut FileDiff<'a>) -> Result<bool, Error> {
    let line = *cursor;
    let unreadable = || line.error("unreadable header line", DAMAGED);
    let mode = |text: &[u8]| {
        let bits = str::from_utf8(text).ok().and_then(|text| u32::from_str_radix(text, 8).ok());
        bits.map(|bits| Some(Mode(bits))).ok_or_else(unreadable)
    };
    let path = |text| Some(names::text(&names::whole(text)));
    if let Some(text) = cursor.take_after("index ") {
        let (ids, both_modes) = split_at_byte(text, b' ').unwrap_or((text, b""));
        (file.old_blob, file.new_blob) = blobs(ids).ok_or_else(unreadable)?;
        if !both_modes.is_empty() {
            file.old_mode = file.old_mode.or(mode(both_modes)?);
            file.new_mode = file.new_mode.or(mode(both_modes)?);
        }
    } else if let Some(text) = cursor.take_after("old mode ") {
        file.old_mode = mode(text)?;
    } else if let Some(text) = cursor.take_after("new mode ") {
        file.new_mode = mode(text)?;
    } else if let Some(text) = cursor.take_after("new file mode ") {
        (file.status, file.new_mode) = (Status::Added, mode(text)?);
    } else if let Some(text) = cursor.take_after("deleted file mode ") {
        (file.status, file.old_mode) = (Status::Deleted, mode(text)?);
    } else if let Some(text) = cursor.take_after("rename from ") {
        (file.status, file.old_path) = (Status::Renamed, path(text));
    } else if let Some(text) = cursor.take_after("rename to ") {
        (file.status, file.new_path) = (Status::Renamed, path(text));
    } else if let Some(text) = cursor.take_after("copy from ") {
        (file.status, file.old_path) = (Status::Copied, path(text));
    } else if let Some(text) = cursor.take_after("copy to ") {
        (file.status, file.new_path) = (Status::Copied, path(text));
    } else if cursor.at("similarity index ") || cursor.at("dissimilarity index ") {
        cursor.take();
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn blobs(ids: &[u8]) -> Option<(Option<&str>, Option<&str>)> {
    let (old, new) = str::from_utf8(ids).ok()?.split_once('.')?;
    let new = new.strip_prefix('.')?;
    let is_hex = |id: &str| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let exists = |id: &&str| id.bytes().any(|byte| byte != b'0');
    (is_hex(old) && is_hex(new)).then(|| (Some(old).filter(exists), Some(new).filter(exists)))
}

/// Settles the paths. Lines that disagree are refused: a guard would check one name while
/// `git apply` wrote to the other.
fn name_sides(
    file: &mut FileDiff,
    title: Option<(Name, Name)>,
    labels: Option<(Option<Name>, Option<Name>)>,
) -> Result<(), &'static str> {
    const DISAGREE: &str = "the header lines name different files";
    let moved = matches!(file.status, Status::Renamed | Status::Copied);
    if !moved {
        if file.old_path.is_some() || file.new_path.is_some() {
            return Err(DISAGREE);
        }
        (file.old_path, file.new_path) = match (&title, &labels) {
            (Some((old, new)), _) => names::paths(Some(old), Some(new)),
            (None, Some((old, new))) => names::paths(old.as_deref(), new.as_deref()),
            (None, None) => (None, None),
        };
    }
    if let Some((old, new)) = &labels {
        let fits = |label: &Option<Name>, path: &Option<String>| match (label, path) {
            (Some(label), Some(path)) => names::spells(label, path),
            _ => !moved,
        };
        if !fits(old, &file.old_path) || !fits(new, &file.new_path) {
            return Err(DISAGREE);
        }
        match (old, new) {
            (None, _) => file.status = Status::Added,
            (_, None) => file.status = Status::Deleted,
            _ => {}
        }
    }
    match file.status {
        Status::Added => file.old_path = None,
        Status::Deleted => file.new_path = None,
        _ if file.old_path.is_none() || file.new_path.is_none() => {
            return Err("the header does not name both sides");
        }
        _ => {}
    }
    Ok(())
}

/// Whether the header alone shows that content changed, or shows no change at all.
fn promises_hunks(file: &FileDiff) -> bool {
    let has_content = |id: &str| !EMPTY_BLOBS.iter().any(|empty| empty.starts_with(id));
    match file.status {
        Status::Added => file.new_blob.is_some_and(has_content),
        Status::Deleted => file.old_blob.is_some_and(has_content),
        Status::Renamed | Status::Copied => file.old_blob != file.new_blob,
        Status::Modified => file.old_blob != file.new_blob || file.old_mode == file.new_mode,
    }
}
