//! The lines of documents that name what a change touches, and so may now be false.

use adl_diff::Status;
use adl_dossier::{Class, Note};
use bstr::ByteSlice;

use super::change::{Change, Export, Touch};
use super::search::{self, GENERIC_FILES, Hit, Text};
use crate::tree::{name_of, stem_of};

const MOST_TERMS: usize = 12;
const MOST_LINES: usize = 4;
const MOST_LINES_OF_A_COMMON_TERM: usize = 3;
const SHORTEST_EXPORT: usize = 4;
/// A shorter file name is searched for with its folders.
const SHORTEST_FILE_NAME: usize = 8;

pub fn note(changes: &[Change], exports: &[Export], documents: &[&Text]) -> Option<Note> {
    let names = exports.iter().filter(|export| export.name.len() >= SHORTEST_EXPORT);
    let names = names.map(|export| (export.touch == Touch::Removed, export.name.as_str()));
    let mut terms: Vec<(bool, &str)> = Vec::new();
    let mut all: Vec<_> = names.chain(changes.iter().filter_map(file_term)).collect();
    all.sort_by_key(|&(is_gone, _)| !is_gone);
    for term in all {
        if terms.len() < MOST_TERMS && !terms.iter().any(|(_, name)| *name == term.1) {
            terms.push(term);
        }
    }

    let names: Vec<&str> = terms.iter().map(|&(_, name)| name).collect();
    let texts = documents.iter().map(|text| (text.path.as_str(), &*text.bytes));
    let found = search::hits(&names, texts, |index, hit| is_meant_as_code(names[index], hit));
    let entry = |(&(is_gone, name), hits): (&(bool, &str), &Vec<Hit>)| {
        let is_common = search::files_among(hits) >= GENERIC_FILES;
        let most = if is_common { MOST_LINES_OF_A_COMMON_TERM } else { MOST_LINES };
        let (gone, common) =
            (if is_gone { " (gone)" } else { "" }, if is_common { ", a common name" } else { "" });
        let cited = hits.iter().take(most).map(Hit::cited);
        std::iter::once(format!("{name}{gone}{common}:")).chain(cited).collect::<Vec<_>>()
    };
    let lines = terms.iter().zip(&found).filter(|(_, hits)| !hits.is_empty()).flat_map(entry);
    super::note("Documents that mention what this diff changes", lines)
}

/// The old name of a changed source file, and whether that name is gone.
fn file_term<'a>(change: &Change<'a>) -> Option<(bool, &'a str)> {
    let path = change.file.old_path.as_deref()?;
    let is_everywhere = stem_of(path) == "index" || name_of(path) == "package.json";
    let term = if name_of(path).len() >= SHORTEST_FILE_NAME { name_of(path) } else { path };
    let is_gone = matches!(change.file.status, Status::Deleted | Status::Renamed);
    (change.class == Class::Src && !is_everywhere).then_some((is_gone, term))
}

/// An export called `close` is not every use of that word.
fn is_meant_as_code(name: &str, hit: &Hit) -> bool {
    let is_plain_word = name.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let in_code_span = hit.after.find_iter("`").count() % 2 == 1;
    !is_plain_word || in_code_span || hit.after.starts_with(b"(") || hit.after.starts_with(b"`")
}
