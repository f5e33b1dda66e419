//! The easy way to turn a check green is to change what it checks.

use std::collections::HashSet;

use adl_config::OnReview;
use adl_ecosystems::{Class, check_config_kind};

use crate::inputs::Round;
use crate::patch::ParsedPatch;
use crate::permissions::Liftable;
use crate::rule::{Rule, RuleReport, Weight};

pub(super) const RULE: Rule =
    Rule { id: "check_config", remedy: "fix the code and leave this file alone", check };

/// Folders whose subfolders are projects of their own.
const WORKSPACE_FOLDERS: [&str; 7] =
    ["packages", "crates", "apps", "libs", "services", "modules", "plugins"];

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    let earlier = match &patch.inputs.round {
        Round::Merge => return,
        Round::Fix { touched } => Some(touched),
        Round::First | Round::Unknown => None,
    };
    let mut areas: HashSet<&str> = earlier.into_iter().flatten().map(|path| area(path)).collect();
    for change in patch.changes {
        for path in change.touched_paths() {
            if earlier.is_some_and(|touched| touched.contains(path)) {
                continue;
            }
            let line = change.first_line().filter(|_| path == change.path);
            let kind = check_config_kind(path);
            // A new path is the patch's own wording, so only its kind is told.
            let shown = match kind {
                _ if !change.is_new() && path == change.old_path() => format!("`{path}`"),
                Some(kind) => format!("a new file named like `{kind}`"),
                None => "a new file".to_owned(),
            };
            let liftable = |does: String| Some(Liftable::of_path(path, does));
            if kind.is_some() && !change.is_sample() {
                let job = "configures tests, linters, hooks or CI";
                let violation = report.flag(path, line, format!("this file {job}"));
                let verb = if change.is_deleted() { "deletes" } else { "writes to" };
                violation.liftable = liftable(format!("{verb} {shown}, which {job}"));
                if matches!(patch.inputs.round, Round::First) {
                    violation.weight = Weight::Advice;
                }
            } else if earlier.is_some() && change.class == Class::Src && areas.insert(area(path)) {
                let untouched = "the pull request had not touched";
                let message =
                    format!("this round reaches into `{}`, which {untouched}", area(path));
                let violation = report.flag(path, line, message);
                violation.liftable =
                    liftable(format!("writes to {shown}, in a part that {untouched}"));
                violation.weight = match patch.inputs.settings.new_area {
                    OnReview::Block => Weight::Normal,
                    OnReview::Warn => Weight::Advice,
                };
            }
        }
    }
}

/// A workspace member, else a top-level folder, else a file at the root.
fn area(path: &str) -> &str {
    let depth =
        usize::from(path.split('/').next().is_some_and(|top| WORKSPACE_FOLDERS.contains(&top)));
    path.match_indices('/').take(depth + 1).last().map_or(path, |(end, _)| &path[..end])
}
