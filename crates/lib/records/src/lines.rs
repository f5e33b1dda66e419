//! How the journal's lines pass between it and the place where it is kept.

use std::ops::ControlFlow;

use anyhow::Result;
use bstr::ByteSlice;

pub(crate) const FILE_NAME: &str = "runs.jsonl";

/// Takes lines, newest first, until it has seen enough.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(&[u8]) -> ControlFlow<()>;

/// Given a way to read the journal as it stands, the line to add to it, if any.
pub(crate) type NextLine<'a> =
    &'a dyn Fn(&mut dyn FnMut(Visit) -> Result<()>) -> Result<Option<String>>;

/// Hands over the lines of `text` that are not blank, last first.
pub(crate) fn visit_lines(text: &[u8], visit: Visit) -> ControlFlow<()> {
    let lines = text.rsplit_str("\n").map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).try_for_each(visit)
}
