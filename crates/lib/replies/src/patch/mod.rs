//! Reads a patch reply: one JSON object, then plain-text edit blocks.

mod blocks;
mod header;
mod path_line;
#[cfg(test)]
mod tests;

use std::fmt;

use adl_dossier::Proposal;

use crate::spans::line_of;
use crate::{ReplyError, json_header, json_object, without_reasoning};
use header::Header;

/// The most edits that one reply may hold.
pub const MAX_EDITS: usize = 2000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PatchReply {
    /// The default when the reply has blocks and no header.
    pub proposal: Proposal,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// As the model wrote it, less any leading `./`. Not yet checked for safety.
    pub path: String,
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Replace {
        search: String,
        replace: String,
    },
    /// A file that must not have content yet.
    Create(String),
    /// A whole file, new or not.
    Whole(String),
    Delete,
}

/// Why a reply is no usable patch. The text is written to be sent back to the model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PatchError {
    code: &'static str,
    message: String,
}

impl PatchError {
    /// The same stable names as [`ReplyError::code`].
    pub fn code(&self) -> &'static str {
        self.code
    }

    fn at(kind: ReplyError, line: usize, problem: impl fmt::Display) -> Self {
        PatchError { code: kind.code(), message: format!("reply line {line}: {problem}") }
    }

    fn cut_off(line: usize, problem: impl fmt::Display) -> Self {
        Self::at(ReplyError::Truncated, line, format!("{problem}; the reply may be cut off"))
    }

    fn malformed(line: usize, problem: impl fmt::Display) -> Self {
        Self::at(ReplyError::NoObject, line, problem)
    }

    fn ambiguous(line: usize, problem: impl fmt::Display) -> Self {
        Self::at(ReplyError::Ambiguous, line, problem)
    }
}

impl From<ReplyError> for PatchError {
    fn from(error: ReplyError) -> Self {
        PatchError { code: error.code(), message: error.to_string() }
    }
}

impl fmt::Display for PatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for PatchError {}

/// The header and the edits of `reply`. It needs one or the other.
pub fn patch_reply(reply: &str) -> Result<PatchReply, PatchError> {
    let (header, blocks) = match json_header::<Header>(reply) {
        Ok(header) => {
            refuse_early_deletion(reply, header.rest)?;
            (header.value, blocks::read(header.rest, header.rest_line)?.0)
        }
        Err(ReplyError::NoObject) => headless(reply)?,
        Err(error) => return Err(error.into()),
    };
    let mut edits = header.changes;
    edits.extend(blocks);
    if edits.len() > MAX_EDITS {
        let message = format!("the reply holds over {MAX_EDITS} edits");
        return Err(PatchError { code: ReplyError::TooLarge.code(), message });
    }
    for edit in &mut edits {
        edit.path = edit.path.trim_start_matches("./").to_owned();
    }
    Ok(PatchReply { proposal: header.proposal, edits })
}

/// Reads a reply that starts with its blocks. The header, if there is one, comes after them.
fn headless(reply: &str) -> Result<(Header, Vec<Edit>), PatchError> {
    let answer = without_reasoning(reply)?;
    let (edits, prose) = blocks::read(answer, line_of(reply, answer))?;
    match json_object(&prose) {
        Ok(header) => Ok((header, edits)),
        Err(ReplyError::NoObject) if !edits.is_empty() => Ok((Header::default(), edits)),
        Err(ReplyError::NoObject) => {
            Err(PatchError::malformed(1, "the reply holds no JSON object and no edit block"))
        }
        Err(error) => Err(error.into()),
    }
}

/// Above the header, a `DELETE` line may be an edit or only thinking aloud.
fn refuse_early_deletion(reply: &str, rest: &str) -> Result<(), PatchError> {
    let answer = without_reasoning(reply)?;
    let mut above = answer[..answer.len() - rest.len()].lines();
    match above.position(|line| path_line::deletion(line).is_some()) {
        Some(index) => Err(PatchError::ambiguous(
            line_of(reply, answer) + index,
            "a DELETE line belongs after the JSON object",
        )),
        None => Ok(()),
    }
}
