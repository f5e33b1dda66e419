//! The lines of documents that name what a change touches, and so may now be false.

use adl_diff::Status;
use adl_dossier::{Class, Note};
use adl_ecosystems::is_entry_file;
use adl_text::paths::name_of;
use bstr::ByteSlice;

use super::change::{Export, ReviewedFile, Touch};
use super::search::{self, GENERIC_FILES, Hit, Text};

const MOST_TERMS: usize = 12;
const MOST_LINES: usize = 4;
const MOST_LINES_OF_A_COMMON_TERM: usize = 3;
const SHORTEST_EXPORT: usize = 4;
/// A shorter file name is searched for with its folders.
const SHORTEST_FILE_NAME: usize = 8;

struct Term<'a> {
    name: &'a str,
    owner: Option<&'a str>,
    is_gone: bool,
}

pub fn note(changes: &[ReviewedFile], exports: &[Export], documents: &[&Text]) -> Option<Note> {
    let exports =
        exports.iter().filter(|export| export.called().len() >= SHORTEST_EXPORT).map(|export| {
            Term {
                name: export.called(),
                owner: export.owner.as_deref(),
                is_gone: export.touch == Touch::Removed,
            }
        });
    let mut all: Vec<Term> = exports.chain(changes.iter().filter_map(file_term)).collect();
    all.sort_by_key(|term| !term.is_gone);
    let mut terms: Vec<Term> = Vec::new();
    for term in all {
        if terms.len() < MOST_TERMS && !terms.iter().any(|kept| kept.name == term.name) {
            terms.push(term);
        }
    }

    let names: Vec<&str> = terms.iter().map(|term| term.name).collect();
    let texts = documents.iter().map(|text| (text.path.as_str(), &*text.bytes));
    let found = search::hits(&names, texts, |index, hit| terms[index].is_meant_by(hit));
    let mentioned = terms.iter().zip(&found).filter(|(_, hits)| !hits.is_empty());
    let lines = mentioned.flat_map(|(term, hits)| term.entry(hits));
    crate::note::of_lines("Documents that mention what this diff changes", lines)
}

/// The old name of a changed source file.
fn file_term<'a>(change: &ReviewedFile<'a>) -> Option<Term<'a>> {
    let path = change.file.old_path.as_deref()?;
    let name = if name_of(path).len() >= SHORTEST_FILE_NAME { name_of(path) } else { path };
    let is_gone = matches!(change.file.status, Status::Deleted | Status::Renamed);
    (change.class == Class::Src && !is_entry_file(path)).then_some(Term {
        name,
        owner: None,
        is_gone,
    })
}

impl Term<'_> {
    /// A method called `close` is not every use of that word, nor every type's `close`.
    fn is_meant_by(&self, hit: &Hit) -> bool {
        let is_code = hit.after.find_iter("`").count() % 2 == 1 || hit.after.starts_with(b"(");
        !search::is_plain_word(self.name)
            || (is_code && self.owner.is_none_or(|owner| hit.bytes.contains_str(owner)))
    }

    fn entry(&self, hits: &[Hit]) -> Vec<String> {
        let (common, most) = match search::files_among(hits) >= GENERIC_FILES {
            true => (", a common name", MOST_LINES_OF_A_COMMON_TERM),
            false => ("", MOST_LINES),
        };
        let heading =
            format!("{}{}{common}:", self.name, if self.is_gone { " (gone)" } else { "" });
        std::iter::once(heading).chain(hits.iter().take(most).map(Hit::cited)).collect()
    }
}
