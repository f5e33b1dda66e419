//! No review reads a file that holds credentials or that a git filter holds, so no machine writes one.

use adl_diff::Hidden;

use super::{Report, Rule, Weight};
use crate::Profile;
use crate::patch::Patch;

pub(super) const RULE: Rule = Rule {
    id: "hidden_file",
    remedy: "a person makes and reads such a change; credentials belong in .gitignore, and a file \
        that is safe to show gets `adl-show` in .gitattributes",
    check,
};

fn check(patch: &Patch, report: &mut Report) {
    for change in patch.changes.iter().filter(|change| !change.is_deleted()) {
        let message = match change.diff.hidden {
            None => continue,
            Some(Hidden::Filtered) => {
                "LFS or another git filter holds this file, so no model is shown it"
            }
            Some(_) => "this file holds credentials, so no model is shown it",
        };
        let accusation = report.accuse(change.path, None, message);
        if patch.brief.profile == Profile::Write {
            accusation.weight = Weight::Floor;
        }
    }
}
