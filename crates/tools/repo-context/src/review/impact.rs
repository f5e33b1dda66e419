//! The callers and the tests of the exports that a change touches.

use std::cmp::Reverse;
use std::collections::HashSet;

use adl_dossier::Note;
use adl_ecosystems::Class;
use adl_text::paths::folder_of;
use bstr::ByteSlice;

use super::change::{Export, ReviewedFile, Touch};
use super::search::{self, GENERIC_FILES, Hit, Text};
use crate::tree::{Tree, family, is_test_of, nearness};

const MOST_REFERENCES: usize = 4;
/// A caller of an unchanged signature is less likely to break, and costs the same tokens.
const MOST_REFERENCES_TO_A_BODY: usize = 2;
const MOST_TESTS: usize = 6;

pub fn note(
    changes: &[ReviewedFile],
    exports: &[Export],
    code: &[Text],
    tree: &Tree,
) -> Option<Note> {
    let names: Vec<&str> = exports.iter().map(Export::called).collect();
    let edited =
        changes.iter().filter_map(|change| Some((change.path(), &*change.sides.as_ref()?.1)));
    let texts = edited.chain(code.iter().map(|text| (text.path.as_str(), &*text.bytes)));
    let found = search::hits(&names, texts, |index, hit| {
        family(hit.path) == family(exports[index].path)
            && !is_in_the_diff(changes, hit)
            && is_a_use(hit, &exports[index])
    });

    let (mut lines, mut tests) = (Vec::new(), Vec::new());
    for (export, hits) in exports.iter().zip(found) {
        let (in_tests, in_code) =
            hits.into_iter().partition(|hit| tree.class(hit.path) == Class::Test);
        let in_tests: Vec<Hit> = likeliest(export, in_tests);
        tests.extend(in_tests.first().map(|hit| hit.path));
        let mut references = likeliest(export, in_code);
        if export.touch != Touch::Body {
            references.extend(in_tests);
        }
        lines.extend(entry(export, &references));
    }
    lines.extend(test_line(changes, tree, tests));
    crate::note::of_lines("Impact analysis: uses outside the diff, found by name", lines)
}

fn is_in_the_diff(changes: &[ReviewedFile], hit: &Hit) -> bool {
    let hunks =
        changes.iter().filter(|change| change.path() == hit.path).flat_map(|c| &c.file.hunks);
    hunks
        .into_iter()
        .any(|hunk| (hunk.new_start..hunk.new_start + hunk.new_len).contains(&hit.number))
}

/// Not a comment, a declaration or an unrelated word. Of an unchanged signature, only a call.
fn is_a_use(hit: &Hit, export: &Export) -> bool {
    const DECLARING: &str = "class const def enum fn func function interface let struct type var";
    if export.is_default() {
        return ["require(", "import(", " from "].iter().any(|sign| hit.line.contains_str(sign));
    }
    let (line, name) = (hit.line.trim_ascii(), export.called());
    let before = hit.line[..hit.line.len() - hit.after.len() - name.len()].trim_ascii();
    let last_word = before.rsplit(|byte| *byte == b' ').next().unwrap_or_default();
    let is_plain_member =
        export.owner.as_ref().is_some_and(|owner| owner != name) && search::is_plain_word(name);
    // In its own file, every other receiver is likelier to be of another type.
    let receivers =
        if hit.path == export.path { export.language.own_receivers } else { &[".", "::"] };
    !["//", "/*", "* ", "# "].iter().any(|mark| line.starts_with_str(mark))
        && !DECLARING.split(' ').any(|word| last_word == word.as_bytes())
        && (!is_plain_member || receivers.iter().any(|receiver| before.ends_with_str(receiver)))
        && (export.touch != Touch::Body || !export.is_called || hit.after.starts_with(b"("))
}

/// Drops the hits in files that show no sign of knowing the export, unless its name is rare, and
/// puts calls before other uses and imports last.
fn likeliest<'t>(export: &Export, hits: Vec<Hit<'t>>) -> Vec<Hit<'t>> {
    let knows = |hit: &Hit| {
        hit.bytes.contains_str(export.owner.as_deref().unwrap_or(export.module()))
            || (export.owner.is_none() && folder_of(hit.path) == folder_of(export.path))
    };
    let files = hits.chunk_by(|one, other| one.path == other.path);
    let knowing: HashSet<&str> =
        files.filter(|hits| knows(&hits[0])).map(|hits| hits[0].path).collect();
    let is_one_word = search::is_plain_word(export.called());
    let mut hits: Vec<Hit> =
        hits.into_iter().filter(|hit| !is_one_word || knowing.contains(hit.path)).collect();
    hits.sort_by_key(|hit| {
        let (is_import, is_call) =
            (export.language.opens_import(hit.line), hit.after.starts_with(b"("));
        (!knowing.contains(hit.path), is_import, !is_call, Reverse(nearness(hit.path, export.path)))
    });
    hits
}

fn entry(export: &Export, references: &[Hit]) -> Vec<String> {
    let (what, most) = match export.touch {
        Touch::Removed => ("removed", MOST_REFERENCES),
        Touch::Signature => ("signature changed", MOST_REFERENCES),
        Touch::Body if references.is_empty() => return Vec::new(),
        Touch::Body => ("body changed", MOST_REFERENCES_TO_A_BODY),
    };
    let files: HashSet<&str> = references.iter().map(|hit| hit.path).collect();
    let uses = match references.len() {
        0 => "no use found".to_owned(),
        _ if files.len() >= GENERIC_FILES => format!("a common name, in {} files", files.len()),
        count if count > most => format!("used in {} file(s), for example", files.len()),
        _ => "used at".to_owned(),
    };
    let heading = format!("{} in {} ({what}): {uses}", export.called(), export.path);
    std::iter::once(heading).chain(references.iter().take(most).map(Hit::cited)).collect()
}

/// The tests that are named after a changed file, then those that use what it exports.
fn test_line<'t>(changes: &[ReviewedFile], tree: &'t Tree, users: Vec<&'t str>) -> Option<String> {
    let sources = changes.iter().filter(|change| change.edits_code()).take(MOST_TESTS);
    let namesake = |source: &str| {
        let paths = tree.entries.iter().map(|entry| entry.path.as_str());
        let named =
            paths.filter(|test| is_test_of(test, source) && tree.class(test) == Class::Test);
        let named = named.filter(|test| family(test) == family(source));
        named.min_by_key(|test| Reverse(nearness(test, source)))
    };
    let namesakes = sources.filter_map(|source| namesake(source.path()));
    let mut seen = HashSet::new();
    let label = |test: &str| match changes.iter().any(|change| change.path() == test) {
        true => format!("{test} (changed)"),
        false => test.to_owned(),
    };
    let tests = namesakes.chain(users).filter(|test| seen.insert(*test)).take(MOST_TESTS);
    let tests: Vec<String> = tests.map(label).collect();
    (!tests.is_empty()).then(|| format!("Tests of the changed code: {}", tests.join(", ")))
}
