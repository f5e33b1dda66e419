//! Models invent packages and files. An invented package name is also one that anybody can register.

use std::collections::HashSet;

use adl_ecosystems::Class;
use adl_syntax::imports::{ImportSite, Resolution};
use adl_syntax::{Import, ImportStyle, Outline};
use adl_text::paths::folder_of;

use crate::change::ChangedFile;
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule = Rule {
    id: "unresolved_import",
    remedy: "import a file that exists, the standard library or a declared dependency",
    check,
};

const MAX_IMPORTS: usize = 500;

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes.iter().filter(|change| !change.is_deleted()) {
        let Some((old, outline)) = report.outlines(change) else { continue };
        let Some(language) = change.language else { continue };
        let added = added_imports(change, old, outline);
        let Some(resolver) = language.resolver else {
            if !added.is_empty() {
                report.skip(change.path, format!("{} imports are not checked", language.name));
            }
            continue;
        };
        if added.len() > MAX_IMPORTS {
            let why = format!("only the first {MAX_IMPORTS} new imports were checked");
            report.skip(change.path, why);
        }
        let (path, is_in_test) = (change.path, change.class == Class::Test);
        for import in added.into_iter().take(MAX_IMPORTS) {
            let resolution = match &patch.snapshot {
                _ if (resolver.is_standard)(&import.module) => Resolution::Found,
                Some(project) => {
                    let site = ImportSite { resolver, project, path, is_in_test, outline, import };
                    match ((resolver.resolve)(&site), project.failure()) {
                        (Resolution::Missing(_), Some(why)) => Resolution::Unsure(why),
                        (resolution, _) => resolution,
                    }
                }
                None => Resolution::Unsure("there is no repository to look in".into()),
            };
            tell(report, change, import, resolution);
        }
    }
}

fn added_imports<'a>(change: &ChangedFile, old: &'a Outline, new: &'a Outline) -> Vec<&'a Import> {
    let has_moved = folder_of(change.old_path()) != folder_of(change.path);
    let still_lead = old.imports.iter().filter(|it| !(has_moved && it.module.starts_with('.')));
    let mut seen: HashSet<_> = still_lead.map(identity).collect();
    new.imports.iter().filter(|it| !it.module.is_empty() && seen.insert(identity(it))).collect()
}

/// Two imports with the same identity resolve alike. Only `from . import a` depends on its names.
fn identity(import: &Import) -> (&str, bool, &[String]) {
    let names =
        if import.module.bytes().all(|byte| byte == b'.') { &import.names[..] } else { &[] };
    (&import.module, import.style == ImportStyle::ModuleFile, names)
}

fn tell(report: &mut RuleReport, change: &ChangedFile, import: &Import, resolution: Resolution) {
    let module = &import.module;
    let why = match resolution {
        Resolution::Found => return,
        Resolution::Unsure(why) => format!("was not checked: {why}"),
        _ if import.guarded => "was not found, but the code allows for that".into(),
        _ if change.is_sample() => "was not found, but this may be an example".into(),
        Resolution::Missing(why) => {
            let message = format!("`{module}` {why}");
            report.flag(change.path, Some(import.lines.start), message).subject = module.clone();
            return;
        }
    };
    report.skip(change.path, format!("`{module}` {why}"));
}
