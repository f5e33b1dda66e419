//! `require` does not exist in an ES module, nor `import` in CommonJS: the file fails as it loads.

use adl_ecosystems::manifests::Ecosystem;
use adl_syntax::{ImportStyle, Outline};

use super::{Report, Rule};
use crate::change::Change;
use crate::patch::Patch;

pub(super) const RULE: Rule = Rule {
    id: "module_system",
    remedy: "keep to the module system that the file already uses",
    check,
};

/// Bundlers let an ES module `require` these.
const ASSETS: [&str; 12] =
    ["png", "jpg", "jpeg", "gif", "svg", "webp", "css", "scss", "less", "ttf", "mp3", "mp4"];

fn check(patch: &Patch, report: &mut Report) {
    for change in patch.changes.iter().filter(|change| !change.is_deleted()) {
        let extension = change.path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        // A compiler turns either syntax in `.ts` and `.cts` files into the one that is needed.
        if !matches!(&*extension, "js" | "jsx" | "mjs" | "mts" | "cjs") {
            continue;
        }
        let Some((old, new)) = report.outlines(change) else { continue };
        match mismatch(patch, change, &extension, old, new) {
            Some((line, _)) if change.is_sample() => report.skip(
                change.path,
                format!("line {line} mixes module systems, but may be an example"),
            ),
            Some((line, message)) => drop(report.accuse(change.path, Some(line), message)),
            None => {}
        }
    }
}

fn mismatch(
    patch: &Patch,
    change: &Change,
    extension: &str,
    old: &Outline,
    new: &Outline,
) -> Option<(usize, &'static str)> {
    let (old_commonjs, new_commonjs) = (commonjs_lines(old), commonjs_lines(new));
    let is_retyped = !change.old_path().ends_with(extension);
    let gained = |old: &[usize], new: &[usize]| {
        let added = new.iter().copied().find(|&line| change.adds(line));
        if is_retyped { new.first().copied() } else { added.filter(|_| new.len() > old.len()) }
    };
    let (commonjs, esm) =
        (gained(&old_commonjs, &new_commonjs), gained(&old.esm_lines, &new.esm_lines));
    let in_esm = commonjs.map(|line| (line, "CommonJS was added to an ES module"));
    let in_commonjs = esm.map(|line| (line, "`import` or `export` was added to a CommonJS file"));
    let manifest =
        || patch.snapshot.as_ref()?.manifests_above(Ecosystem::Npm, change.path).into_iter().next();
    let declares = |kind: &str| {
        manifest().is_some_and(|manifest| manifest.module_type.as_deref() == Some(kind))
    };
    // Converting a file whole is deliberate when the build changes with it.
    let is_migration =
        || is_retyped || patch.changes.iter().any(|change| change.path.ends_with("package.json"));
    match (extension, !old.esm_lines.is_empty(), !old_commonjs.is_empty()) {
        ("mjs" | "mts", ..) => in_esm,
        ("cjs", ..) => in_commonjs,
        (_, true, true) => None,
        (_, true, false) => {
            in_esm.filter(|_| !(new.esm_lines.is_empty() && is_migration() && !declares("module")))
        }
        (_, false, true) => in_commonjs
            .filter(|_| !(new_commonjs.is_empty() && (is_migration() || declares("module")))),
        (_, false, false) => in_esm
            .filter(|_| declares("module"))
            .or_else(|| in_commonjs.filter(|_| declares("commonjs"))),
    }
}

fn commonjs_lines(outline: &Outline) -> Vec<usize> {
    let is_asset = |module: &str| {
        module.rsplit_once('.').is_some_and(|(_, extension)| ASSETS.contains(&extension))
    };
    let assets = outline
        .imports
        .iter()
        .filter(|import| import.style == ImportStyle::Call && is_asset(&import.module));
    let assets: std::collections::HashSet<usize> =
        assets.map(|import| import.lines.start).collect();
    outline.commonjs_lines.iter().copied().filter(|line| !assets.contains(line)).collect()
}
