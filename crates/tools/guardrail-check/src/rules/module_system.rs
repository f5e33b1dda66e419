//! `require` does not exist in an ES module, nor `import` in CommonJS: the file fails as it loads.

use std::collections::HashSet;

use adl_ecosystems::known::npm::NPM;
use adl_syntax::imports::Project;
use adl_syntax::{ImportStyle, ModuleSystem, Outline};
use adl_text::paths::{extension_of, name_of};

use crate::change::ChangedFile;
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule = Rule {
    id: "module_system",
    remedy: "keep to the module system that the file already uses",
    check,
};

/// Bundlers let an ES module `require` these.
const ASSETS: [&str; 12] =
    ["png", "jpg", "jpeg", "gif", "svg", "webp", "css", "scss", "less", "ttf", "mp3", "mp4"];

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes.iter().filter(|change| !change.is_deleted()) {
        let extension = extension_of(change.path).to_ascii_lowercase();
        let system = change.language.and_then(|language| (language.module_system)(&extension));
        let Some(system) = system else { continue };
        let Some((old, new)) = report.outlines(change) else { continue };
        match mismatch(patch, change, system, old, new) {
            Some((line, _)) if change.is_sample() => report.skip(
                change.path,
                format!("line {line} mixes module systems, but may be an example"),
            ),
            Some((line, message)) => drop(report.flag(change.path, Some(line), message)),
            None => {}
        }
    }
}

fn mismatch(
    patch: &ParsedPatch,
    change: &ChangedFile,
    system: ModuleSystem,
    old: &Outline,
    new: &Outline,
) -> Option<(usize, &'static str)> {
    let (old_commonjs, new_commonjs) = (commonjs_lines(old), commonjs_lines(new));
    let is_retyped = extension_of(change.old_path()) != extension_of(change.path);
    let gained = |old: &[usize], new: &[usize]| {
        let added = new.iter().copied().find(|&line| change.adds(line));
        if is_retyped { new.first().copied() } else { added.filter(|_| new.len() > old.len()) }
    };
    let (commonjs, esm) =
        (gained(&old_commonjs, &new_commonjs), gained(&old.esm_lines, &new.esm_lines));
    let in_esm = commonjs.map(|line| (line, "CommonJS was added to an ES module"));
    let in_commonjs = esm.map(|line| (line, "`import` or `export` was added to a CommonJS file"));
    let manifest =
        || patch.snapshot.as_ref()?.manifests_above(&NPM, change.path).into_iter().next();
    let declares = |kind: &str| {
        manifest().is_some_and(|manifest| manifest.module_type.as_deref() == Some(kind))
    };
    // Converting a file whole is deliberate when the build changes with it.
    let is_migration =
        || is_retyped || patch.changes.iter().any(|it| NPM.is_manifest(name_of(it.path)));
    let (was_esm, was_commonjs) = (!old.esm_lines.is_empty(), !old_commonjs.is_empty());
    match system {
        ModuleSystem::Es => in_esm,
        ModuleSystem::CommonJs => in_commonjs,
        _ if was_esm && was_commonjs => None,
        _ if was_esm => {
            let is_converted = || new.esm_lines.is_empty() && is_migration() && !declares("module");
            in_esm.filter(|_| !is_converted())
        }
        _ if was_commonjs => {
            let is_converted = || new_commonjs.is_empty() && (is_migration() || declares("module"));
            in_commonjs.filter(|_| !is_converted())
        }
        _ => in_esm.filter(|_| declares("module")).or(in_commonjs.filter(|_| declares("commonjs"))),
    }
}

fn commonjs_lines(outline: &Outline) -> Vec<usize> {
    let calls = outline.imports.iter().filter(|import| import.style == ImportStyle::Call);
    let assets = calls.filter(|import| ASSETS.contains(&extension_of(&import.module)));
    let assets: HashSet<usize> = assets.map(|import| import.lines.start).collect();
    outline.commonjs_lines.iter().copied().filter(|line| !assets.contains(line)).collect()
}
