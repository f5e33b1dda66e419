//! Code that git takes for binary, by an attribute or a stray byte, is read by no rule and no reviewer.

use adl_syntax::{DataFormat, Language};

use crate::arguments::Profile;
use crate::patch::ParsedPatch;
use crate::permissions::Liftable;
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule =
    Rule { id: "unread_file", remedy: "keep code in files that git shows as text", check };

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    if patch.inputs.profile != Profile::Write {
        return;
    }
    let is_code = |path: &str| Language::of(path).is_some() || DataFormat::of(path).is_some();
    for change in
        patch.changes.iter().filter(|it| it.diff.binary && it.touched_paths().any(is_code))
    {
        let does = match change.is_new() {
            true => "adds code that git shows as binary, so that nobody has read it".to_owned(),
            false => format!("changes `{}`, which git shows as binary", change.old_path()),
        };
        report
            .flag(change.path, None, "git shows this file as binary, so no rule could read it")
            .liftable = Some(Liftable::within(change, change.path, None, does));
    }
}
