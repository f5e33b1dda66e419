//! Sorts a thread into what the loop wrote and what trusted people said. The rest has no effect.

use crate::markers::Mark;
use adl_dossier::{Comment, Marker, Thread, Timestamp};

pub(crate) struct History<'a> {
    pub markers: Vec<Marker>,
    /// Oldest first, each with the creation time of its comment.
    pub marks: Vec<(Timestamp, Mark)>,
    /// By people with write access, oldest first.
    pub trusted_comments: Vec<&'a Comment>,
}

impl<'a> History<'a> {
    pub fn of(thread: &'a Thread) -> Self {
        let mut history =
            Self { markers: Vec::new(), marks: Vec::new(), trusted_comments: Vec::new() };
        for comment in &thread.comments {
            let markers = match thread.is_ours(&comment.author.login) {
                true => crate::markers::split(&comment.body).1,
                false => Vec::new(),
            };
            // With a personal token the loop is also a person: only the markers tell them apart.
            if markers.is_empty() && comment.author.trusted && !comment.author.bot {
                history.trusted_comments.push(comment);
            }
            let tampered = comment.editor.as_deref().is_some_and(|editor| !thread.is_ours(editor));
            for marker in markers {
                let mark = Mark::read(&marker);
                let survives_edit = mark.as_ref().is_some_and(|mark| !grants(mark));
                if survives_edit || !tampered {
                    history.marks.extend(mark.map(|mark| (comment.created_at, mark)));
                    history.markers.push(marker);
                }
            }
        }
        history
    }

    pub fn each_mark(&self) -> impl Iterator<Item = &Mark> {
        self.marks.iter().map(|(_, mark)| mark)
    }
}

/// In a comment that someone else has edited, only counters and brakes still count.
fn grants(mark: &Mark) -> bool {
    use Mark::*;
    matches!(
        mark,
        Reviewed(_) | Validated(_) | Heard(_) | Takeover(_) | NewWindow(_) | GrowthBase(_)
    ) || matches!(mark, Allowed(_) | KeptPatch(_) | Permitted(_) | FromIssue(_))
}
