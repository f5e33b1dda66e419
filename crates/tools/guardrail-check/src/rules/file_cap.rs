//! A patch that touches many files is more than a person asked to read.

use adl_dossier::Guardrails;

use super::{Report, Rule, Weight};
use crate::patch::Patch;
use crate::permissions::Liftable;

pub(super) const RULE: Rule = Rule { id: "file_cap", remedy: "change fewer files", check };

pub(crate) fn is_over_file_cap(guardrails: &Guardrails) -> bool {
    guardrails.findings.iter().any(|finding| finding.rule == RULE.id && finding.blocks())
}

fn check(patch: &Patch, report: &mut Report) {
    let Some(most) = patch.brief.file_cap.filter(|most| patch.changes.len() > *most) else {
        return;
    };
    let files = patch.only_follow_renames().iter().filter(|follows| !**follows).count();
    if files > most {
        let does = format!("changes {files} files, where {most} is the usual limit");
        let message = format!("the patch changes {files} files, and {most} are allowed");
        let accusation = report.accuse("", None, message);
        accusation.weight = Weight::Floor;
        accusation.liftable = Some(Liftable::new(&adl_loop::permissions::files(files), does));
    }
}
