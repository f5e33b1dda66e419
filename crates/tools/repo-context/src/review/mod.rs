//! What a reviewer cannot see in the diff, as notes.

mod change;
mod decisions;
mod facts;
mod impact;
mod mentions;
mod search;
mod stale;

use std::cmp::Reverse;
use std::collections::HashSet;

use adl_config::{GrowthRules, ReviewContext};
use adl_dossier::{Context, Note};
use adl_ecosystems::{Class, Classifier};
use adl_runner::{Run, unreadable};
use adl_text::paths::{folder_of, name_of};
use anyhow::Result;

use crate::tree::{Entry, Tree, family, nearness};
use crate::{dependencies, note};
use change::{ReviewedFile, Touch};
use search::Text;

const GUIDELINE_CHARS: usize = 6000;

pub fn context(run: &Run, head: &str) -> Result<Context> {
    let diff = run.dossier.diff()?;
    let diff = diff.ok_or_else(|| unreadable("the dossier has no `diff`; pipe in `git diff`"))?;
    let diff = adl_diff::clean(&diff);
    let files = adl_diff::parse(&diff).map_err(unreadable)?;
    let classes =
        run.load::<GrowthRules>()?.classifier()?.with_measured(run.dossier.get_or_default()?);
    let mut changes = ReviewedFile::all(&files, &classes);
    let config: ReviewContext = run.load()?;

    let mut problems = Vec::new();
    let found =
        search(run, head, classes, &mut changes, &config, &mut problems).unwrap_or_else(|error| {
            problems.push(format!("callers and documents were not searched: {error:#}"));
            Vec::new()
        });
    let gates = facts::coverage_gates(run.config()?, config.coverage_gates, &mut problems);
    let guidelines = run.config()?.text("review-guidelines.md").and_then(|text| {
        let text = adl_text::escape::clip(text.trim(), GUIDELINE_CHARS).replace("\r\n", "\n");
        note::of_lines("Repository review guidelines", text.lines().map(str::to_owned))
    });
    let required = [facts::note(&changes, &gates), guidelines].into_iter().flatten();
    let notes = required.map(|note| Note { required: true, ..note }).chain(found).collect();
    Ok(Context { notes, problems, ..Context::default() })
}

/// Reads the tree once, and answers every question from what it read.
fn search(
    run: &Run,
    head: &str,
    classes: Classifier,
    changes: &mut [ReviewedFile],
    config: &ReviewContext,
    problems: &mut Vec<String>,
) -> Result<Vec<Note>> {
    change::read_sides(changes, &mut run.repo.objects()?)?;
    let changes = &*changes;
    let exports = change::exports(changes);
    let tree = Tree::of(&run.repo, head, classes)?;
    let bounds = config.search;
    let mut read = |what, entries: Vec<&Entry>, most: usize, texts: &mut Vec<Text>| {
        let spent: usize = texts.iter().map(|text| text.bytes.len()).sum();
        let allowed = &entries[..most.saturating_sub(texts.len()).min(entries.len())];
        let keep = |entry: &Entry, bytes| texts.push(Text { path: entry.path.clone(), bytes });
        let done = tree.each_text(allowed, bounds.bytes.saturating_sub(spent), keep)?;
        if done < entries.len() {
            problems.push(format!("only {done} of {} {what} were searched", entries.len()));
        }
        anyhow::Ok(())
    };
    let (mut code, mut documents) = (Vec::new(), Vec::new());
    let is_test = |entry: &&Entry| tree.class(&entry.path) == Class::Test;
    let (tests, sources) = neighbours(&tree, changes).into_iter().partition(is_test);
    read("code files", sources, bounds.code_files, &mut code)?;
    read("documents", prose(&tree, changes, config), bounds.documents, &mut documents)?;
    // A test's own lines matter only when it may have stopped compiling.
    if exports.iter().any(|export| export.touch != Touch::Body) {
        read("test files", tests, bounds.code_files, &mut code)?;
    }

    let current: Vec<&Text> = documents
        .iter()
        .filter(|text| !config.live_text.hold(&text.path))
        .filter(|text| !(config.decisions.hold(&text.path) && decisions::is_retired(text)))
        .collect();
    let live = documents.iter().filter(|text| config.live_text.hold(&text.path));
    let records: Vec<_> =
        documents.iter().filter(|text| config.decisions.hold(&text.path)).collect();
    let sources =
        changes.iter().filter(|change| change.may_add_an_import()).map(ReviewedFile::path);
    let notes = [
        impact::note(changes, &exports, &code, &tree),
        dependencies::note("Declared dependencies", &tree, sources),
        mentions::note(changes, &exports, &current),
        stale::note(changes, &current, live),
        decisions::note(changes, &records, &tree),
    ];
    Ok(notes.into_iter().flatten().collect())
}

/// The unchanged code that could use the changed code, nearest first.
fn neighbours<'t>(tree: &'t Tree, changes: &[ReviewedFile]) -> Vec<&'t Entry> {
    let edited = || changes.iter().filter(|change| change.edits_code()).map(ReviewedFile::path);
    let ecosystems: HashSet<_> = edited().filter_map(family).collect();
    let mut one_per_folder: Vec<&str> = edited().take(change::MOST_PARSED).collect();
    one_per_folder.dedup_by_key(|path| folder_of(path));
    let mut entries: Vec<&Entry> = unchanged(tree, changes)
        .filter(|entry| family(&entry.path).is_some_and(|own| ecosystems.contains(&own)))
        .filter(|entry| tree.class(&entry.path) != Class::Generated)
        .collect();
    entries.sort_by_cached_key(|entry| {
        Reverse(one_per_folder.iter().map(|path| nearness(path, &entry.path)).max())
    });
    entries
}

/// Decision records come last, and changelogs never: they describe the past on purpose.
fn prose<'t>(tree: &'t Tree, changes: &[ReviewedFile], config: &ReviewContext) -> Vec<&'t Entry> {
    let is_prose = |path: &str| {
        let name = name_of(path).to_lowercase();
        [".md", ".mdx", ".rst", ".adoc", ".txt"].iter().any(|ending| name.ends_with(ending))
            && !tree.is_changelog(path)
    };
    let places = [&config.documents, &config.decisions, &config.live_text];
    let mut entries: Vec<&Entry> = unchanged(tree, changes)
        .filter(|entry| {
            places.iter().any(|places| places.hold(&entry.path)) && is_prose(&entry.path)
        })
        .collect();
    entries.sort_by_key(|entry| config.decisions.hold(&entry.path));
    entries
}

fn unchanged<'t>(tree: &'t Tree, changes: &[ReviewedFile]) -> impl Iterator<Item = &'t Entry> {
    let changed: HashSet<&str> = changes.iter().flat_map(ReviewedFile::names).collect();
    tree.entries.iter().filter(move |entry| !changed.contains(entry.path.as_str()))
}
