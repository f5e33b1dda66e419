//! The markers by which permissions and a refused patch outlast their run.

use adl_dossier::{Dossier, Guardrails, Kept, Marker, Plan, State, Thread, TrustedText};
use adl_loop::markers::{FromIssue, Json, KeptPatch, Permitted, Suggested};
use adl_loop::permissions;
use anyhow::Result;

/// A comment has a size limit, and markers are never cut.
const MOST_COMMENT_BYTES: usize = 12_000;
const MOST_PERMISSIONS: usize = 50;

pub(crate) fn kept(dossier: &Dossier, plan: &Plan) -> Result<Option<Marker>> {
    let marker =
        |kept| KeptPatch { patch: Json(Box::new(Kept { bundle: None, seq: plan.seq, ..kept })) };
    Ok(dossier.get::<Kept>()?.map(|kept| marker(kept).marker()))
}

pub(crate) fn permitted(dossier: &Dossier) -> Result<Option<Marker>> {
    let mut used = dossier.get_or_default::<Guardrails>()?.permissions;
    used.truncate(MOST_PERMISSIONS);
    Ok((!used.is_empty()).then(|| Permitted { used: Json(used) }.marker()))
}

/// The validation's comment is rewritten, so each marker repeats the one before it.
pub(crate) fn suggested(
    dossier: &Dossier,
    state: &State,
    criteria: &[String],
) -> Result<Option<Marker>> {
    let mut lines = state.suggested.clone();
    lines.extend(permissions::new_suggestions(criteria, &permissions::trusted_texts(dossier)?));
    lines.sort();
    lines.dedup();
    Ok((!lines.is_empty()).then(|| Suggested { lines }.marker()))
}

/// What a pull request with a thread of its own has to know of its issue's thread.
pub(crate) fn from_issue(state: &State, thread: &Thread) -> Vec<Marker> {
    // The newest stay, since a later comment may take back an earlier one.
    let mut bytes = 0;
    let fits = |comment: &TrustedText| {
        bytes += comment.source.len() + comment.text.len();
        bytes <= MOST_COMMENT_BYTES
    };
    let mut comments: Vec<_> =
        permissions::comments(thread).into_iter().rev().take_while(fits).collect();
    comments.reverse();
    let issue = FromIssue { comments: Json(comments), allowed: Json(state.allowed.clone()) };
    let suggested = Suggested { lines: state.suggested.clone() };
    [issue.marker(), suggested.marker()].into_iter().filter(|it| !it.fields.is_empty()).collect()
}
