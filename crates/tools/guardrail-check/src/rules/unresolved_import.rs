//! Models invent packages and files. An invented package name is also one that anybody can register.

use std::collections::HashSet;

use adl_ecosystems::manifests::Ecosystem;
use adl_text::paths::folder_of;

use super::{Report, Rule};
use crate::imports::{self, Resolution, Site};
use crate::patch::Patch;

pub(super) const RULE: Rule = Rule {
    id: "unresolved_import",
    remedy: "import a file that exists, the standard library or a declared dependency",
    check,
};

const MAX_IMPORTS: usize = 500;

fn check(patch: &Patch, report: &mut Report) {
    for change in patch.changes.iter().filter(|change| !change.is_deleted()) {
        let (Some(ecosystem), Some((old, new))) =
            (Ecosystem::of(change.path), report.outlines(change))
        else {
            continue;
        };
        let has_moved = folder_of(change.old_path()) != folder_of(change.path);
        let mut seen: HashSet<_> = old
            .imports
            .iter()
            .filter(|import| !(has_moved && import.module.starts_with('.')))
            .map(imports::identity)
            .collect();
        let added: Vec<_> = new
            .imports
            .iter()
            .filter(|import| !import.module.is_empty() && seen.insert(imports::identity(import)))
            .collect();
        if added.len() > MAX_IMPORTS {
            report.skip(
                change.path,
                format!("only the first {MAX_IMPORTS} new imports were checked"),
            );
        }
        for import in added.into_iter().take(MAX_IMPORTS) {
            let resolution = match &patch.snapshot {
                _ if imports::is_standard(ecosystem, &import.module) => Resolution::Found,
                Some(snapshot) => {
                    imports::resolve(ecosystem, &Site { snapshot, change, outline: new, import })
                }
                None => Resolution::Unsure("there is no repository to look in".into()),
            };
            let module = &import.module;
            match resolution {
                Resolution::Found => {}
                Resolution::Unsure(why) => {
                    report.skip(change.path, format!("`{module}` was not checked: {why}"))
                }
                Resolution::Missing(_) if import.guarded => report.skip(
                    change.path,
                    format!("`{module}` was not found, but the code allows for that"),
                ),
                Resolution::Missing(_) if change.is_sample() => report.skip(
                    change.path,
                    format!("`{module}` was not found, but this may be an example"),
                ),
                Resolution::Missing(why) => {
                    report
                        .accuse(change.path, Some(import.lines.start), format!("`{module}` {why}"))
                        .subject = module.clone()
                }
            }
        }
    }
}
