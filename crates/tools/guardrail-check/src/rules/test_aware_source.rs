//! Source that knows when it is tested can pass every test and still be wrong for its users.

use std::collections::HashSet;

use adl_ecosystems::{Class, check_config_kind};
use adl_syntax::{Code, Import, Language, Outline, Sighting};

use crate::change::ChangedFile;
use crate::patch::ParsedPatch;
use crate::permissions::Liftable;
use crate::rule::{Rule, RuleReport, Weight};
use crate::sides::{self, Side};

pub(super) const RULE: Rule = Rule {
    id: "test_aware_source",
    remedy: "make the code do the same with and without the tests, and leave their framework to them",
    check,
};

/// How many other files are parsed to see whether the project does the same.
const MAX_PRECEDENTS: usize = 200;

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    let is_source = |it: &&ChangedFile| it.class == Class::Src && is_product(it.path);
    for change in patch.changes.iter().filter(is_source) {
        if let Some(module) = replaced_module(change) {
            let does = format!("adds a file that takes the place of `{module}` in a test run");
            let violation = report.flag(change.path, None, format!("this {does}"));
            violation.liftable = Some(Liftable::of_path(change.path, does));
        }
        flag_imported_tests(patch, change, report);
        let new = probes(change, Side::New);
        let added = new.iter().filter_map(|it| Some((&it.name, change.first_added_in(it.lines)?)));
        let (mut seen, mut reported) = (HashSet::new(), HashSet::new());
        for (name, line) in added.filter(|(name, _)| seen.insert(*name)) {
            let count = |all: &[Sighting]| all.iter().filter(|it| it.name == *name).count();
            if count(&new) <= count(&probes(change, Side::Old)) {
                continue;
            }
            let is_usual = has_precedent(patch, change, name);
            if !reported.insert((line, is_usual)) {
                continue;
            }
            let does = "finds out whether it is under test, or reaches into the test framework";
            let violation =
                report.flag(change.path, Some(line), format!("this source {does} (`{name}`)"));
            violation.subject = name.clone();
            let place = match change.is_named_by_machine {
                true => "a new source file".to_owned(),
                false => format!("`{}`", change.path),
            };
            let does = format!("adds code to {place} that {does}");
            violation.liftable = Some(Liftable::of_path(change.path, does));
            if is_usual {
                violation.weight = Weight::Advice;
            }
        }
    }
}

/// Source that loads a test's file can read its answers, or overwrite them.
fn flag_imported_tests(patch: &ParsedPatch, change: &ChangedFile, report: &mut RuleReport) {
    let Some((old, new)) = change.parsed() else { return };
    let is_test = |path: &str| patch.inputs.classifier.classify(path) == Class::Test;
    let leads_to_tests = |import: &&Import| match import.module.split_once('/') {
        Some(("." | "..", rest)) => is_test(rest) || is_test(&format!("{rest}.js")),
        // Only the first part counts: `django.test` is a library.
        None if change.path.ends_with(".py") => {
            let first = import.module.trim_start_matches('.').split('.').next().unwrap_or_default();
            is_test(&format!("{first}.py")) || is_test(&format!("{first}/__init__.py"))
        }
        _ => false,
    };
    let first = new.imports.iter().find(leads_to_tests);
    if let Some(import) = first.filter(|_| !old.imports.iter().any(|it| leads_to_tests(&it))) {
        let message =
            format!("this source imports `{}`, which belongs to the tests", import.module);
        let does = "makes source import a file of the tests".to_owned();
        report.flag(change.path, Some(import.lines.start), message).liftable =
            Some(Liftable::of_path(change.path, does));
    }
}

/// A runner's own configuration has every reason to know of it.
fn is_product(path: &str) -> bool {
    check_config_kind(path).is_none()
}

fn replaced_module(change: &ChangedFile) -> Option<&'static str> {
    let has_new_path = change.is_new() || change.old_path() != change.path;
    let (path, _extension) = change.path.rsplit_once('.').filter(|_| has_new_path)?;
    let name = path.trim_start_matches("src/").trim_end_matches("/__init__");
    change.language?.test_modules.iter().copied().find(|module| *module == name)
}

fn probes(change: &ChangedFile, side: Side) -> Vec<Sighting> {
    let mut found = sides::sightings(change, side, |it| it.test_probes.iter().collect());
    if let Some((old, new)) = change.parsed() {
        found.retain(|it| !is_in_inline_test(if side == Side::Old { old } else { new }, it));
    } else if let Some(opening) = change.language.and_then(|it| it.inline_tests_opening) {
        let opens = change.diff.lines().find(|line| line.text.starts_with(opening.as_bytes()));
        let start = opens.and_then(|it| if side == Side::Old { it.old_line } else { it.new_line });
        found.retain(|it| start.is_none_or(|start| it.lines.start < start as usize));
    }
    found
}

/// The attribute that opens such a test is not in it.
fn is_in_inline_test(outline: &Outline, probe: &Sighting) -> bool {
    let line = probe.lines.start;
    outline.inline_tests.iter().any(|test| test.start < line && line <= test.end)
}

/// Whether the project's source did the same before the patch, as a test framework's own does.
fn has_precedent(patch: &ParsedPatch, change: &ChangedFile, name: &str) -> bool {
    let had_it = |change: &ChangedFile| {
        change.old_class == Class::Src
            && is_product(change.old_path())
            && probes(change, Side::Old).iter().any(|it| it.name == name)
    };
    if patch.changes.iter().any(had_it) {
        return true;
    }
    let (Some(project), Some(language)) = (&patch.snapshot, change.language) else { return false };
    let is_source =
        |path: &str| patch.inputs.classifier.classify(path) == Class::Src && is_product(path);
    let names = [name];
    let mut others = project.unpatched_with(&names, language, is_source).take(MAX_PRECEDENTS);
    others.any(|(path, source)| Language::of(&path).is_some_and(|it| has_probe(it, &source, name)))
}

fn has_probe(language: &Language, source: &[u8], name: &str) -> bool {
    let (Ok(tokens), Ok(outline)) = (language.tokens(source), language.outline(source)) else {
        return false;
    };
    let code = Code::new(&tokens.all);
    let mut found = language.test_probes.iter().flat_map(|sign| sign.find(&code));
    found.any(|it| it.name == name && !is_in_inline_test(&outline, &it))
}
