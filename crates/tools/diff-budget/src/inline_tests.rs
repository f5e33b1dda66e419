//! Rust keeps tests inside its source files; their lines are test growth.

use adl_diff::{FileDiff, LineKind, Status};
use adl_dossier::{Class, Lines};
use adl_git::Objects;
use adl_host::Event;
use adl_syntax::RUST;
use anyhow::Result;
use bstr::ByteSlice;
use rayon::prelude::*;

use crate::scan::{MAX_FILES, Scan};
use crate::tally;

/// A file whose old side is not in the repository, or that does not parse, stays all source.
pub fn count(objects: &mut Objects, scan: &mut Scan) -> Result<()> {
    if scan.rust.len() > MAX_FILES {
        let message =
            format!("over {MAX_FILES} Rust files changed, so inline tests count as source");
        Event::warn("inline_tests_skipped", message).emit();
        return Ok(());
    }
    let mut changes = Vec::new();
    for (row, section) in scan.rust.iter().filter(|(row, _)| scan.files[*row].class == Class::Src) {
        for file in adl_diff::parse(section)? {
            let old = match file.old_blob {
                Some(id) => objects.read(id)?.map(|blob| blob.bytes),
                None => (file.status == Status::Added).then(Vec::new),
            };
            changes.extend(old.map(|old| (*row, file, old)));
        }
    }
    // Even an empty parallel loop starts the threads.
    if changes.is_empty() {
        return Ok(());
    }
    let measure =
        |(row, file, old): &(usize, FileDiff, Vec<u8>)| Some((*row, in_tests(file, old)?));
    let found: Vec<_> = changes.par_iter().filter_map(measure).collect();
    for (row, lines) in found {
        scan.files[row].inline_tests = lines;
    }
    Ok(())
}

fn in_tests(file: &FileDiff, old: &[u8]) -> Option<Lines> {
    let new = file.rebuild(old).ok()?;
    let changed = |kind| file.lines().filter(move |line| line.kind == kind);
    let removed: Vec<u32> = changed(LineKind::Removed).filter_map(|line| line.old_line).collect();
    let added: Vec<u32> = changed(LineKind::Added).filter_map(|line| line.new_line).collect();
    if !may_reach_tests(old, &removed) && !may_reach_tests(&new, &added) {
        return None;
    }
    let (old, new) = (RUST.outline(old).ok()?, RUST.outline(&new).ok()?);
    Some(tally::lines(within(&new.inline_tests, &added), within(&old.inline_tests, &removed)))
}

/// Spares the parse when every changed line is above the first attribute that speaks of tests.
fn may_reach_tests(source: &[u8], changed: &[u32]) -> bool {
    let mut above = source.lines().take(changed.last().map_or(0, |last| *last as usize));
    let marks = |line: &[u8], start| {
        line.contains_str(start) && (line.contains_str("test") || line.contains_str("quickcheck"))
    };
    above.any(|line| marks(line, "#["))
        || (!changed.is_empty() && source.lines().any(|line| marks(line, "#![")))
}

/// How many of `lines` lie in `spans`, which are in order and apart.
fn within(spans: &[adl_syntax::Lines], lines: &[u32]) -> u64 {
    let inside = |line: usize| {
        let span = spans.get(spans.partition_point(|span| span.end < line));
        span.is_some_and(|span| span.contains(line))
    };
    lines.iter().filter(|line| inside(**line as usize)).count() as u64
}
