//! A patch that touches many files is more than a person asked to read.

use adl_dossier::Guardrails;

use crate::patch::ParsedPatch;
use crate::permissions::Liftable;
use crate::rule::{Rule, RuleReport, Weight};

pub(super) const RULE: Rule = Rule { id: "file_cap", remedy: "change fewer files", check };

pub(crate) fn is_over_file_cap(guardrails: &Guardrails) -> bool {
    guardrails.findings.iter().any(|finding| finding.rule == RULE.id && finding.blocks())
}

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    let Some(most) = patch.inputs.file_cap else { return };
    let files =
        patch.changes.len() - patch.follows_rename.iter().filter(|follows| **follows).count();
    if files > most {
        let does = format!("changes {files} files, where {most} is the usual limit");
        let message = format!("the patch changes {files} files, and {most} are allowed");
        let violation = report.flag("", None, message);
        violation.weight = Weight::Floor;
        violation.liftable = Some(Liftable::new(&adl_loop::permissions::files(files), does));
    }
}
