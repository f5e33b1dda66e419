//! Searches every file that may be shown: for a regular expression, or for a name's definitions
//! and uses.

use adl_dossier::Passage;
use adl_ecosystems::Class;
use adl_source::{Entry, Tree};
use adl_syntax::{Definition, Lines};
use adl_text::wording::counted;
use anyhow::Result;
use regex::{Regex, RegexBuilder};

use crate::file::File;
use crate::read::shortened;

const MOST_BYTES: usize = 256 << 20;
/// Files whose lines are read. Of any further ones only the number is told.
const MOST_FILES: usize = 200;
const MOST_HITS: usize = 60;
const FEWEST_PER_FILE: usize = 5;
const MOST_NAMED: usize = 25;
/// So few hits come with the lines around them, which often saves a turn.
const FEW_HITS: usize = 8;
const CONTEXT: usize = 4;
const MOST_DEFINITIONS: usize = 3;
const DEFINITION_LINES: usize = 80;

/// The files that match, source first, each with the numbers of its matching lines.
struct Matches {
    files: Vec<(File, Vec<usize>)>,
    remarks: Vec<Passage>,
}

pub fn pattern(tree: &Tree, pattern: &str) -> Result<Vec<Passage>> {
    // `total(` is no regular expression, and it is plain what was meant.
    let (regex, remark) = match compile(pattern) {
        Ok(regex) => (regex, None),
        Err(_) => (
            compile(&regex::escape(pattern))?,
            Some(
                "This is not a regular expression that is supported, so it was taken as plain text.",
            ),
        ),
    };
    let hits = Matches::of(tree, &regex)?.hits();
    Ok(remark.map(Passage::remark).into_iter().chain(hits).collect())
}

pub fn references(tree: &Tree, name: &str) -> Result<Vec<Passage>> {
    let name = name.trim_matches([' ', '(', ')']).replace("::", ".");
    let word = regex::escape(name.rsplit('.').next().unwrap_or_default());
    if word.is_empty() {
        return Ok(vec![Passage::remark("Give a name, such as total or Cart.total.")]);
    }
    let whole_word = format!(r"(?-u:\b{{start-half}}){word}(?-u:\b{{end-half}})");
    let mut matches = Matches::of(tree, &compile(&whole_word)?)?;
    let (mut passages, mut shown) = (Vec::new(), 0);
    for (file, lines) in &mut matches.files {
        for definition in file.named(&name).take(MOST_DEFINITIONS - shown) {
            let defined = shortened(file, definition.lines, DEFINITION_LINES);
            let start = definition.lines.start;
            let end = start + defined.first().map_or(0, |it| it.text.lines().count());
            lines.retain(|line| !(start..end).contains(line));
            passages.extend(defined);
            shown += 1;
        }
    }
    matches.files.retain(|(_, lines)| !lines.is_empty());
    passages.extend((shown > 0).then(|| Passage::remark("Elsewhere:")));
    passages.extend(matches.hits());
    Ok(passages)
}

fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).multi_line(true).crlf(true).size_limit(2 << 20).build()
}

impl Matches {
    fn of(tree: &Tree, regex: &Regex) -> Result<Self> {
        let mut entries: Vec<&Entry> = tree.entries.iter().collect();
        entries.sort_by_cached_key(|entry| match tree.class(&entry.path) {
            Class::Src => 0,
            Class::Test => 1,
            Class::Generated => 3,
            _ => 2,
        });
        let (mut files, mut unread) = (Vec::new(), 0);
        let searched = tree.each_text(&entries, MOST_BYTES, |entry, bytes| {
            if !regex.is_match(&String::from_utf8_lossy(&bytes)) {
                return;
            }
            // Matched again once keys are masked, so that not even a count tells of one.
            let file = File::new(&entry.path, &bytes);
            let matching = (1..).zip(file.text.lines()).filter(|(_, line)| regex.is_match(line));
            let lines: Vec<usize> = matching.map(|(number, _)| number).collect();
            match lines.is_empty() {
                true => {}
                false if files.len() < MOST_FILES => files.push((file, lines)),
                false => unread += 1,
            }
        })?;
        let remarks =
            [(unread, "matched too"), (entries.len() - searched, "could not be searched")];
        let remarks = remarks.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| {
            Passage::remark(format!("{} {what}.", counted(count as u64, "more file")))
        });
        Ok(Self { files, remarks: remarks.collect() })
    }

    fn hits(self) -> Vec<Passage> {
        let total: usize = self.files.iter().map(|(_, lines)| lines.len()).sum();
        let context = if total <= FEW_HITS { CONTEXT } else { 0 };
        let per_file = match total <= MOST_HITS {
            true => total,
            false => (MOST_HITS / self.files.len()).max(FEWEST_PER_FILE),
        };
        let (mut passages, mut left, mut unshown) = (Vec::new(), MOST_HITS, Vec::new());
        for (file, lines) in &self.files {
            let (shown, rest) = lines.split_at(lines.len().min(per_file).min(left));
            left -= shown.len();
            passages.extend(in_file(file, shown, context));
            unshown.extend((!rest.is_empty()).then(|| format!("{} ({})", file.path, rest.len())));
        }
        if total == 0 {
            passages.push(Passage::remark("No line matches."));
        } else if !unshown.is_empty() {
            let more = if unshown.len() > MOST_NAMED { " and others" } else { "" };
            unshown.truncate(MOST_NAMED);
            let files = unshown.join(", ");
            passages.push(Passage::remark(format!("More matches, not shown: {files}{more}.")));
        }
        [passages, self.remarks].concat()
    }
}

/// The lines, under a heading wherever the definition around them changes.
fn in_file(file: &File, lines: &[usize], context: usize) -> Vec<Passage> {
    let mut last_heading = String::new();
    let passage = |near: &[usize]| {
        let (first, last) = (near[0], near[near.len() - 1]);
        let heading = match file.around(first).map(Definition::qualified_name) {
            Some(name) => format!("{}:{name}", file.path),
            None => file.path.clone(),
        };
        let is_new = heading != std::mem::replace(&mut last_heading, heading.clone());
        let lines = Lines { start: first.saturating_sub(context), end: last + context };
        file.passage(if is_new { heading } else { String::new() }, lines)
    };
    lines.chunk_by(|one, next| next - one <= 2 * context).map(passage).collect()
}
