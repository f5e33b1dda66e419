//! Changing what an exported function takes breaks callers that the patch cannot see.

use std::collections::{HashMap, HashSet};

use adl_ecosystems::Class;
use adl_syntax::{Definition, Kind, Language, Outline};
use adl_text::paths::folder_of;

use super::{Report, Rule};
use crate::change::Change;
use crate::compatibility::{Compatibility, compare};
use crate::patch::Patch;
use crate::permissions::{Liftable, Permissions};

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
    at: HashMap<Address<'a>, Vec<(&'a Change<'a>, &'a Definition)>>,
    /// The names of those on added lines, and whether each is a member.
    written: HashSet<(&'a str, bool)>,
}

fn check(patch: &Patch, report: &mut Report) {
    let mut exports = Exports::default();
    for change in patch.changes {
        for definition in change.parsed().into_iter().flat_map(|(_, new)| new.exported()) {
            let found = exports.at.entry(address(change, definition)).or_default();
            found.extend((found.len() < MAX_OVERLOADS).then_some((change, definition)));
            if change.adds(definition.lines.start) && change.adds(definition.lines.end)
                || change.is_new()
            {
                exports.written.insert((&definition.name, definition.owner.is_some()));
            }
        }
    }
    for change in patch
        .changes
        .iter()
        .filter(|change| change.old_class == Class::Src && !change.is_new() && !change.is_sample())
    {
        if let Some((old, new)) =
            report.outlines(change).filter(|(old, _)| !is_program(change, old))
        {
            let file = File {
                change,
                new,
                exports: &exports,
                permissions: &patch.brief.permissions,
                in_doubt: change.words_in_doubt(),
                reexported: new.reexports.iter().map(String::as_str).collect(),
            };
            let mut reported = HashSet::new();
            for function in old.exported().filter(|function| {
                !file.permissions.is_audited(change.old_path(), function.lines.start)
            }) {
                match file.fate_of(function) {
                    Compatibility::Kept => {}
                    Compatibility::Unsure(why) => {
                        report.skip(change.path, format!("`{}` {why}", function.qualified_name()))
                    }
                    Compatibility::Broken(how) if reported.insert(address(change, function)) => {
                        file.accuse(report, function, &how)
                    }
                    Compatibility::Broken(_) => {}
                }
            }
        }
    }
}

struct File<'a> {
    change: &'a Change<'a>,
    new: &'a Outline,
    exports: &'a Exports<'a>,
    permissions: &'a Permissions,
    in_doubt: HashSet<&'a str>,
    reexported: HashSet<&'a str>,
}

impl<'a> File<'a> {
    /// What stands at a function's address now, edited ones first.
    fn successors(&self, function: &'a Definition) -> Vec<(&'a Change<'a>, &'a Definition)> {
        let mut found =
            self.exports.at.get(&address(self.change, function)).cloned().unwrap_or_default();
        // Rust has no overloads: twins stand under different `cfg`s, and each answers for itself.
        let line = self.change.new_line_of(function.lines.start);
        if let Some(&own) = found
            .iter()
            .find(|(_, new)| new.lines.start == line && self.change.path.ends_with(".rs"))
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

    fn fate_of(&self, function: &'a Definition) -> Compatibility {
        let Some(before) = &function.callable else { return Compatibility::Kept };
        let mut fates = Vec::new();
        for (_, new) in self.successors(function) {
            match new
                .callable
                .as_ref()
                .map(|after| compare(before, after, Language::of(self.change.path)))
            {
                Some(Compatibility::Kept) => return Compatibility::Kept,
                Some(fate) => fates.push(fate),
                None if new.kind == Kind::Value => fates
                    .push(Compatibility::Unsure("is now a value whose parameters cannot be read")),
                None => return Compatibility::Kept,
            }
        }
        let class = function.owner.as_deref().filter(|_| is_constructor(function));
        match fates.into_iter().next() {
            None => self.fate_of_removed(function),
            Some(_)
                if class
                    .into_iter()
                    .chain([&*function.name])
                    .any(|name| self.permissions.allow_new_signature(name)) =>
            {
                Compatibility::Kept
            }
            Some(fate) => fate,
        }
    }

    fn fate_of_removed(&self, function: &Definition) -> Compatibility {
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
        let gains_everything = || {
            self.new
                .imports
                .iter()
                .any(|import| import.names == ["*"] && self.change.adds(import.lines.start))
        };
        if self.reexported.contains(owner.unwrap_or(public_name))
            || owner_remains
                && (is_constructor(function) && function.name != "new" && takes_nothing
                    || is_inherited())
        {
            Compatibility::Kept
        } else if self.in_doubt.contains(&*function.name) {
            Compatibility::Unsure("may be in a part that did not parse")
        } else if self.exports.written.contains(&(&*function.name, owner.is_some()))
            && !is_constructor(function)
        {
            Compatibility::Unsure("moved to another file or type, and its callers were not checked")
        } else if self.reexported.contains("*") && gains_everything() {
            Compatibility::Unsure("may now come from a module that is re-exported whole")
        } else {
            Compatibility::Broken("was removed".into())
        }
    }

    fn accuse(&self, report: &mut Report, function: &'a Definition, how: &str) {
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
        let accusation = report.accuse(path, line, format!("the exported function `{name}` {how}"));
        accusation.liftable = Some(Liftable::within(self.change, &name, wider, does));
        accusation.subject = name;
    }
}

fn address<'a>(change: &'a Change, definition: &'a Definition) -> Address<'a> {
    // A Go package spans a folder, and so may a partial class in C#.
    let unit = match Language::of(change.path) {
        Some(Language::Go | Language::CSharp) => folder_of(change.path),
        _ => change.path,
    };
    (unit, definition.owner.as_deref(), definition.alias.as_deref().unwrap_or(&definition.name))
}

/// Nothing imports an example, a benchmark or Go's `main` package.
fn is_program(change: &Change, outline: &Outline) -> bool {
    outline.namespaces == ["main"]
        || !change.path.ends_with(".java")
            && change
                .path
                .split('/')
                .any(|part| matches!(part, "examples" | "benches" | "benchmarks"))
}

fn is_constructor(function: &Definition) -> bool {
    matches!(&*function.name, "constructor" | "__init__" | "new")
        || function.owner.as_ref() == Some(&function.name)
}
