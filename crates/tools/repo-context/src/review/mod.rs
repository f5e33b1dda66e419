//! What a reviewer cannot see in the diff, as notes.

mod change;
mod decisions;
mod facts;
mod impact;
mod mentions;
mod search;
mod stale;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use adl_config::ReviewContext;
use adl_dossier::{Context, Note};
use adl_ecosystems::manifests::Ecosystem;
use adl_ecosystems::{Class, Classifier, by_convention};
use adl_runner::{Run, unreadable};
use adl_text::paths::{folder_of, name_of};
use anyhow::Result;

use crate::tree::{Entry, Tree, is_changelog, nearness};
use crate::{dependencies, note};
use change::{Change, Touch};
use search::Text;

const GUIDELINE_CHARS: usize = 6000;

pub fn context(run: &Run, head: &str) -> Result<Context> {
    let diff = run.dossier.diff()?;
    let diff = diff.ok_or_else(|| unreadable("the dossier has no `diff`; pipe in `git diff`"))?;
    let diff = adl_diff::clean(&diff);
    let files = adl_diff::parse(&diff).map_err(unreadable)?;
    let mut changes =
        Change::all(&files, &Classifier::default().with_measured(run.dossier.get_or_default()?));
    let config: ReviewContext = run.load()?;

    let mut problems = Vec::new();
    let found = search(run, head, &mut changes, &config, &mut problems).unwrap_or_else(|error| {
        problems.push(format!("callers and documents were not searched: {error:#}"));
        Vec::new()
    });
    let gates = facts::coverage_gates(run.config()?, config.coverage_gates, &mut problems);
    let guidelines = run.config()?.text("review-guidelines.md").and_then(|text| {
        let text = adl_text::escape::clip(text.trim(), GUIDELINE_CHARS).replace("\r\n", "\n");
        note("Repository review guidelines", text.lines().map(str::to_owned))
    });
    let required = [facts::note(&changes, &gates), guidelines].into_iter().flatten();
    let notes = required.map(|note| Note { required: true, ..note }).chain(found).collect();
    Ok(Context { notes, problems, ..Context::default() })
}

/// Reads the tree once, and answers every question from what it read.
fn search(
    run: &Run,
    head: &str,
    changes: &mut [Change],
    config: &ReviewContext,
    problems: &mut Vec<String>,
) -> Result<Vec<Note>> {
    let mut objects = run.repo.objects()?;
    change::read_sides(changes, &mut objects)?;
    let changes = &*changes;
    let bounds = config.search;
    let (tree, code, documents, exports) = std::thread::scope(|scope| {
        // Parsing the changed files and reading the others take about as long as each other.
        let parsing = scope.spawn(|| change::exports(changes));
        let tree = Tree::through(&run.repo, objects, head)?;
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
        let (mut code, mut prose) = (Vec::new(), Vec::new());
        let is_test = |entry: &&Entry| by_convention(&entry.path) == Class::Test;
        let (tests, sources) = neighbours(&tree, changes).into_iter().partition(is_test);
        read("code files", sources, bounds.code_files, &mut code)?;
        read("documents", documents(&tree, changes, config), bounds.documents, &mut prose)?;
        let exports = parsing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        // A test's own lines matter only when it may have stopped compiling.
        if exports.iter().any(|export| export.touch != Touch::Body) {
            read("test files", tests, bounds.code_files, &mut code)?;
        }
        anyhow::Ok((tree, code, prose, exports))
    })?;

    let current: Vec<&Text> = documents
        .iter()
        .filter(|text| !config.live_text.hold(&text.path))
        .filter(|text| !(config.decisions.hold(&text.path) && decisions::is_retired(text)))
        .collect();
    let live = documents.iter().filter(|text| config.live_text.hold(&text.path));
    let records: Vec<_> =
        documents.iter().filter(|text| config.decisions.hold(&text.path)).collect();
    let sources = changes.iter().filter(|change| change.may_add_an_import()).map(Change::path);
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
fn neighbours<'t>(tree: &'t Tree, changes: &[Change]) -> Vec<&'t Entry> {
    let edited = || changes.iter().filter(|change| change.edits_code()).map(Change::path);
    let ecosystems: BTreeSet<_> = edited().filter_map(Ecosystem::of).collect();
    let mut one_per_folder: Vec<&str> = edited().take(change::MOST_PARSED).collect();
    one_per_folder.dedup_by_key(|path| folder_of(path));
    let mut entries: Vec<&Entry> = unchanged(tree, changes)
        .filter(|entry| Ecosystem::of(&entry.path).is_some_and(|own| ecosystems.contains(&own)))
        .filter(|entry| by_convention(&entry.path) != Class::Generated)
        .collect();
    entries.sort_by_cached_key(|entry| {
        Reverse(one_per_folder.iter().map(|path| nearness(path, &entry.path)).max())
    });
    entries
}

/// Decision records come last, and changelogs never: they describe the past on purpose.
fn documents<'t>(tree: &'t Tree, changes: &[Change], config: &ReviewContext) -> Vec<&'t Entry> {
    let is_prose = |path: &str| {
        let name = name_of(path).to_lowercase();
        [".md", ".mdx", ".rst", ".adoc", ".txt"].iter().any(|ending| name.ends_with(ending))
            && !is_changelog(path)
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

fn unchanged<'t>(tree: &'t Tree, changes: &[Change]) -> impl Iterator<Item = &'t Entry> {
    let changed: HashSet<&str> = changes.iter().flat_map(Change::names).collect();
    tree.entries.iter().filter(move |entry| !changed.contains(entry.path.as_str()))
}
