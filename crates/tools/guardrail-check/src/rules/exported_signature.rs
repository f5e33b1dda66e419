//! Changing what an exported function takes breaks callers that the patch cannot see.

use std::collections::{HashMap, HashSet};

use adl_ecosystems::Class;
use adl_syntax::{Definition, Kind, Outline};
use adl_text::paths::folder_of;

use crate::change::ChangedFile;
use crate::compatibility::{Compatibility, compare};
use crate::patch::ParsedPatch;
use crate::permissions::{Liftable, Permissions};
use crate::rule::{Rule, RuleReport};

pub(super) const RULE: Rule = Rule {
    id: "exported_signature",
    remedy: "keep existing calls working, as a new optional parameter does",
    check,
};

/// A function's overloads are compared pairwise, so only this many are.
const MAX_OVERLOADS: usize = 200;
const SIGNATURE_CHARS: usize = 400;

/// Where callers find a function: the unit that they import, its owner, and its public name.
type Address<'a> = (&'a str, Option<&'a str>, &'a str);

/// What the patch leaves exported.
#[derive(Default)]
struct Exports<'a> {
    at: HashMap<Address<'a>, Vec<(&'a ChangedFile<'a>, &'a Definition)>>,
    /// The names of those on added lines, and whether each is a member.
    written: HashSet<(&'a str, bool)>,
}

fn check(patch: &ParsedPatch, report: &mut RuleReport) {
    let mut exports = Exports::default();
    for change in patch.changes {
        for definition in change.parsed().into_iter().flat_map(|(_, new)| new.exported()) {
            let found = exports.at.entry(address(change, definition)).or_default();
            found.extend((found.len() < MAX_OVERLOADS).then_some((change, definition)));
            let is_added = change.adds(definition.lines.start) && change.adds(definition.lines.end);
            if is_added || change.is_new() {
                exports.written.insert((&definition.name, definition.owner.is_some()));
            }
        }
    }
    let had_callers =
        |it: &&ChangedFile| it.old_class == Class::Src && !it.is_new() && !it.is_sample();
    for change in patch.changes.iter().filter(had_callers) {
        let outlines = report.outlines(change).filter(|(old, _)| !is_program(change, old));
        let Some((old, new)) = outlines else { continue };
        let permissions = &patch.inputs.permissions;
        let file = File {
            change,
            new,
            exports: &exports,
            permissions,
            in_doubt: change.words_in_doubt(),
            reexported: new.reexports.iter().map(String::as_str).collect(),
        };
        let mut reported = HashSet::new();
        let is_audited =
            |it: &Definition| permissions.is_audited(change.old_path(), it.lines.start);
        for function in old.exported().filter(|function| !is_audited(function)) {
            match file.compatibility_of(function) {
                Compatibility::Unsure(why) => {
                    report.skip(change.path, format!("`{}` {why}", function.qualified_name()))
                }
                Compatibility::Broken(how) if reported.insert(address(change, function)) => {
                    file.flag(report, function, &how)
                }
                Compatibility::Kept | Compatibility::Broken(_) => {}
            }
        }
    }
}

struct File<'a> {
    change: &'a ChangedFile<'a>,
    new: &'a Outline,
    exports: &'a Exports<'a>,
    permissions: &'a Permissions,
    in_doubt: HashSet<&'a str>,
    reexported: HashSet<&'a str>,
}

impl<'a> File<'a> {
    /// What stands at a function's address now, edited ones first.
    fn successors(&self, function: &'a Definition) -> Vec<(&'a ChangedFile<'a>, &'a Definition)> {
        let mut found =
            self.exports.at.get(&address(self.change, function)).cloned().unwrap_or_default();
        // Where namesakes are no overloads, only the one in the same place counts.
        let line = self.change.new_line_of(function.lines.start);
        if self.change.language.is_some_and(|language| !language.has_overloads)
            && let Some(&own) = found.iter().find(|(_, new)| new.lines.start == line)
        {
            return vec![own];
        }
        // A module, a namespace or an interface may share a function's name without standing in for it.
        if found.iter().any(|(_, new)| new.callable.is_some()) {
            found.retain(|(_, new)| new.callable.is_some());
        }
        found.sort_by_key(|(place, new)| place.first_added_in(new.lines).is_none());
        found
    }

    fn compatibility_of(&self, function: &'a Definition) -> Compatibility {
        let Some(before) = &function.callable else { return Compatibility::Kept };
        let names_matter = self.change.language.is_none_or(|it| it.parameter_names_matter);
        let mut first_problem = None;
        for (_, new) in self.successors(function) {
            let compared = match &new.callable {
                Some(after) => compare(before, after, names_matter),
                None if new.kind == Kind::Value => {
                    Compatibility::Unsure("is now a value whose parameters cannot be read")
                }
                None => Compatibility::Kept,
            };
            if matches!(compared, Compatibility::Kept) {
                return compared;
            }
            first_problem.get_or_insert(compared);
        }
        let Some(problem) = first_problem else { return self.when_removed(function) };
        let class = function.owner.as_deref().filter(|_| is_constructor(function));
        let mut names = class.into_iter().chain([&*function.name]);
        let is_allowed = names.any(|name| self.permissions.allow_new_signature(name));
        if is_allowed { Compatibility::Kept } else { problem }
    }

    fn when_removed(&self, function: &Definition) -> Compatibility {
        let (unit, owner, public_name) = address(self.change, function);
        let owner_remains =
            owner.is_some_and(|owner| self.exports.at.contains_key(&(unit, None, owner)));
        let takes_nothing =
            function.callable.as_ref().is_some_and(|callable| callable.parameters.is_empty());
        // An override that calls the method it overrides leaves that one to its callers.
        let is_inherited = || {
            ["super().", "super."].iter().any(|base| {
                self.change.old_lines_contain(function.lines, &format!("{base}{}(", function.name))
            })
        };
        let mut added = self.new.imports.iter().filter(|it| self.change.adds(it.lines.start));
        let is_implicit = is_constructor(function) && function.name != "new" && takes_nothing;
        let is_reexported = self.reexported.contains(owner.unwrap_or(public_name));
        if is_reexported || (owner_remains && (is_implicit || is_inherited())) {
            Compatibility::Kept
        } else if self.in_doubt.contains(&*function.name) {
            Compatibility::Unsure("may be in a part that did not parse")
        } else if self.exports.written.contains(&(&*function.name, owner.is_some()))
            && !is_constructor(function)
        {
            Compatibility::Unsure("moved to another file or type, and its callers were not checked")
        } else if self.reexported.contains("*") && added.any(|import| import.names == ["*"]) {
            Compatibility::Unsure("may now come from a module that is re-exported whole")
        } else {
            Compatibility::Broken("was removed".into())
        }
    }

    fn flag(&self, report: &mut RuleReport, function: &'a Definition, how: &str) {
        let (path, line) = match self.successors(function).first() {
            Some((place, new)) => (place.path, Some(new.lines.start)),
            None => (self.change.path, self.change.place_of_removed(function.lines.start)),
        };
        let name = function.qualified_name();
        let old_path = self.change.old_path();
        let does = match self.successors(function).is_empty() {
            true => format!("removes or renames the exported function `{name}` of `{old_path}`"),
            false => format!(
                "changes the signature of the exported function `{name}` in `{old_path}`, which was `{}`, so that existing calls may break",
                adl_text::escape::clip(&adl_secrets::redact(&function.signature), SIGNATURE_CHARS)
            ),
        };
        let wider = function.owner.iter().chain([&function.name]);
        let violation = report.flag(path, line, format!("the exported function `{name}` {how}"));
        violation.liftable = Some(Liftable::within(self.change, &name, wider, does));
        violation.subject = name;
    }
}

fn address<'a>(change: &'a ChangedFile, definition: &'a Definition) -> Address<'a> {
    let shares_folder = change.language.is_some_and(|language| language.shares_folder);
    let unit = if shares_folder { folder_of(change.path) } else { change.path };
    (unit, definition.owner.as_deref(), definition.alias.as_deref().unwrap_or(&definition.name))
}

/// Nothing imports an example, a benchmark or Go's `main` package.
fn is_program(change: &ChangedFile, outline: &Outline) -> bool {
    let folders = change.language.map_or(&[][..], |language| language.program_folders);
    outline.namespaces == ["main"] || change.path.split('/').any(|part| folders.contains(&part))
}

fn is_constructor(function: &Definition) -> bool {
    matches!(&*function.name, "constructor" | "__init__" | "new")
        || function.owner.as_ref() == Some(&function.name)
}
