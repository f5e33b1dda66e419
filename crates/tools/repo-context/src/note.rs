//! Notes for the prompt.

use adl_dossier::Note;

/// Nothing, if there are no lines.
pub fn of_lines(title: &str, lines: impl IntoIterator<Item = String>) -> Option<Note> {
    let text = lines.into_iter().collect::<Vec<_>>().join("\n");
    (!text.is_empty()).then(|| Note { title: title.to_owned(), text, required: false })
}
