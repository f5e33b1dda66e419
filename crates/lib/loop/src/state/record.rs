//! Sorts a thread into what the loop wrote and what trusted people said. The rest has no effect.

use crate::markers::Mark;
use adl_dossier::{Comment, Marker, Thread, Timestamp};

pub(crate) struct Record<'a> {
    pub markers: Vec<Marker>,
    /// Oldest first, each with the creation time of its comment.
    pub marks: Vec<(Timestamp, Mark)>,
    pub voices: Vec<&'a Comment>,
}

impl<'a> Record<'a> {
    pub fn of(thread: &'a Thread) -> Self {
        let mut record = Self { markers: Vec::new(), marks: Vec::new(), voices: Vec::new() };
        for comment in &thread.comments {
            let markers = match thread.is_ours(&comment.author.login) {
                true => crate::markers::split(&comment.body).1,
                false => Vec::new(),
            };
            // With a personal token the loop is also a person: only the markers tell them apart.
            if markers.is_empty() && comment.author.trusted && !comment.author.bot {
                record.voices.push(comment);
            }
            let tampered = comment.editor.as_deref().is_some_and(|editor| !thread.is_ours(editor));
            for marker in markers {
                let mark = Mark::read(&marker);
                if !(tampered && mark.as_ref().is_none_or(grants)) {
                    record.marks.extend(mark.map(|mark| (comment.created_at, mark)));
                    record.markers.push(marker);
                }
            }
        }
        record
    }
}

/// In a comment that someone else has edited, only counters and brakes still count.
fn grants(mark: &Mark) -> bool {
    use Mark::*;
    matches!(mark, Reviewed(_) | Validated(_) | Heard(_) | Takeover(_) | Rearm(_) | GrowthBase(_))
        || matches!(mark, Allowed(_) | KeptPatch(_) | Permitted(_) | FromIssue(_))
}
