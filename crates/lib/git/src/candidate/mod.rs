//! What every candidate commit shares, whoever made it: its message, git's filters, and its
//! travel between jobs.

use adl_text::escape;

mod bundle;
mod filters;

pub use bundle::{adopt, bundle, leak};
pub use filters::unfiltered;

const SUBJECT_CHARACTERS: usize = 72;
const MESSAGE_CHARACTERS: usize = 4000;

/// The model's summary as a subject, and in full below when it is longer than one.
pub fn message(summary: &str) -> String {
    let summary = adl_secrets::redact(summary.trim());
    let subject = summary.lines().next().unwrap_or("Apply the proposed edits");
    let subject = escape::clip(subject, SUBJECT_CHARACTERS);
    let body = match summary.strip_prefix(&*subject) {
        Some(rest) => rest.trim(),
        None => &summary,
    };
    let message = format!("{subject}\n\n{}", escape::clip(body, MESSAGE_CHARACTERS));
    escape::plain(message.trim_end()) + "\n"
}

#[test]
fn a_long_summary_is_cut_in_the_subject_and_whole_in_the_body() {
    let long = "word ".repeat(20) + "end";
    assert_eq!(message(&long), format!("{}…\n\n{long}\n", &long[..SUBJECT_CHARACTERS]));
    assert_eq!(message(" Fix it\r\nBecause.\n"), "Fix it\n\nBecause.\n");
    assert_eq!(message(""), "Apply the proposed edits\n");
}
