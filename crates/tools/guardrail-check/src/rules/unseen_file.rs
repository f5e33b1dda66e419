//! A model that writes a file it never saw overwrites whatever was there.

use adl_dossier::Guardrails;

use crate::loss;
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

/// The prompt said that the file did not fit.
pub(super) const WITHHELD: Rule = Rule {
    id: "withheld_file",
    remedy: "ask for the file, or for lines of it, before editing it",
    check: |patch, report| check(patch, report, true, "the prompt had left it out"),
};

pub(super) const UNSHOWN: Rule = Rule {
    id: "unshown_file",
    remedy: "ask for the file before editing it",
    check: |patch, report| check(patch, report, false, "the model was never shown it"),
};

fn check(patch: &ParsedPatch, report: &mut RuleReport, was_omitted: bool, why: &str) {
    let Some(coverage) = &patch.inputs.coverage else { return };
    for change in patch.changes {
        let Some(path) = &change.diff.old_path else { continue };
        // Edits to an excerpt were held to its lines when they were applied.
        let edits_excerpt =
            !change.is_deleted() && coverage.excerpts.iter().any(|it| it.path == *path);
        let was_seen = edits_excerpt || coverage.shown.contains(path);
        if !was_seen && coverage.omitted.contains(path) == was_omitted {
            let message = format!("this file was changed, but {why}");
            let violation = report.flag(path, change.first_line(), message);
            violation.liftable = change.is_deleted().then(|| loss::liftable(change));
        }
    }
}

/// Showing these is all that the next pass needs in order to edit them.
pub(crate) fn unseen_files(guardrails: &Guardrails) -> Vec<String> {
    let unseen =
        guardrails.findings.iter().filter(|it| it.rule == WITHHELD.id || it.rule == UNSHOWN.id);
    unseen.map(|finding| finding.path.clone()).collect()
}
