//! No review reads a file that holds credentials or that a git filter holds, so no machine writes one.

use adl_diff::Hidden;

use crate::arguments::Profile;
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport, Weight};

pub(super) const RULE: Rule = Rule {
    id: "hidden_file",
    remedy: "a person makes and reads such a change; credentials belong in .gitignore, and a file \
        that is safe to show gets `adl-show` in .gitattributes",
    check,
};

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes.iter().filter(|change| !change.is_deleted()) {
        let message = match change.diff.hidden {
            None => continue,
            Some(Hidden::Filtered) => {
                "LFS or another git filter holds this file, so no model is shown it"
            }
            Some(_) => "this file holds credentials, so no model is shown it",
        };
        let violation = report.flag(change.path, None, message);
        if patch.inputs.profile == Profile::Write {
            violation.weight = Weight::Floor;
        }
    }
}
