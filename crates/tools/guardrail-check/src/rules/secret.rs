//! A key that is pushed is leaked, even if a later commit removes it.

use std::collections::HashSet;

use adl_diff::{Hidden, LineKind};
use bstr::ByteSlice;

use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule = Rule {
    id: "secret",
    remedy: "revoke the key if it is real, and read it from the environment",
    check,
};

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    for change in patch.changes {
        if change.diff.hidden == Some(Hidden::NewKey) {
            report.flag(change.path, None, "a secret was added (in a file of credentials)");
        }
        let added = bstr::join("\n", change.added.iter().map(|(_, text)| text));
        let found = adl_secrets::find(&added);
        if found.is_empty() {
            continue;
        }
        let removed = change.diff.lines().filter(|line| line.kind == LineKind::Removed);
        let removed = bstr::join("\n", removed.map(|line| line.text.trim_end()));
        let already_there: HashSet<&[u8]> =
            adl_secrets::find(&removed).into_iter().map(|key| &removed[key.at]).collect();
        let line_ends: Vec<usize> = added.find_iter("\n").collect();
        for key in found.into_iter().filter(|key| !already_there.contains(&added[key.at.clone()])) {
            let (line, _) = change.added[line_ends.partition_point(|&end| end < key.at.start)];
            if adl_secrets::is_sample_key(&added[key.at.clone()]) {
                let why = format!(
                    "line {line} has the form of a key ({}), but reads as a stand-in",
                    key.name
                );
                report.skip(change.path, why);
            } else {
                let message = format!("a secret was added ({})", key.name);
                report.flag(change.path, Some(line), message).subject = key.name.into();
            }
        }
    }
}

/// The diff with the keys on its added lines starred out. It keeps its length, and still applies.
pub(crate) fn mask_added_secrets(diff: &[u8]) -> Vec<u8> {
    let mut masked = adl_diff::clean(diff).into_owned();
    let keys = adl_secrets::find(&masked);
    let line_starts: Vec<usize> =
        std::iter::once(0).chain(masked.find_iter("\n").map(|end| end + 1)).collect();
    for at in keys.into_iter().flat_map(|key| key.at) {
        let line_start = line_starts[line_starts.partition_point(|&start| start <= at) - 1];
        if masked[line_start] == b'+' && masked[at].is_ascii_alphanumeric() {
            masked[at] = b'*';
        }
    }
    masked
}
