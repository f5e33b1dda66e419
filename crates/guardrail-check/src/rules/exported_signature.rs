//! Changing what an exported function takes breaks callers that the patch cannot see.

use std::collections::{HashMap, HashSet};

use adl_classify::Class;
use adl_syntax::{Callable, Definition, Kind, Language, Outline, Parameter};

use super::{Report, Rule};
use crate::patch::{Change, Patch};

pub(super) const RULE: Rule = Rule {
    id: "exported_signature",

    remedy: "keep existing calls working, as a new optional parameter does, or have the issue or feedback name the function",
    check,
};

/// A function's overloads are compared pairwise, so only this many are.
const MAX_OVERLOADS: usize = 200;

/// Where callers find a function: the unit that they import, its owner, and its public name.
type Address<'a> = (&'a str, Option<&'a str>, &'a str);

fn check(patch: &Patch, report: &mut Report) {
    let mut after: HashMap<Address, Vec<(&Change, &Definition)>> = HashMap::new();
    for change in patch.changes {
        for definition in change.parsed().into_iter().flat_map(|(_, new)| new.exported()) {
            after.entry(address(change, definition)).or_default().push((change, definition));
        }
    }
    let moved: HashSet<_> = after
        .iter()
        .filter(|(_, found)| {
            found
                .iter()
                .any(|(change, new)| change.first_added_in(new.lines) == Some(new.lines.start))
        })
        .map(|(&(_, owner, name), _)| (owner, name))
        .collect();
    for change in patch
        .changes
        .iter()
        .filter(|change| change.class == Class::Source && !change.is_new() && !change.is_sample())
    {
        let Some((old, new)) = report.outlines(change) else { continue };
        let (intent, in_doubt) = (&patch.brief.intent, change.words_in_doubt());
        let reexported: HashSet<&str> = new.reexports.iter().map(String::as_str).collect();
        let mut reported = HashSet::new();
        let is_audited =
            |function: &Definition| intent.is_audited(change.old_path(), function.lines.start);
        for function in old.exported().filter(|function| !is_program(old) && !is_audited(function))
        {
            let Some(before) = &function.callable else { continue };
            let address @ (_, owner, public_name) = address(change, function);
            let successors = after
                .get(&address)
                .map_or(&[][..], |found| &found[..found.len().min(MAX_OVERLOADS)]);
            let fits = |new: &Definition| {
                new.callable
                    .as_ref()
                    .is_some_and(|after| breakage(before, after, change.path).is_none())
            };
            if successors.iter().any(|(_, new)| fits(new)) || !reported.insert(address) {
                continue;
            }
            let name = function.qualified_name();
            let names = || {
                [
                    Some(&*function.name),
                    owner.filter(|_| successors.is_empty() || is_constructor(function)),
                ]
                .into_iter()
                .flatten()
            };
            if let Some(&(place, new)) = successors
                .iter()
                .find(|(place, new)| place.first_added_in(new.lines).is_some())
                .or(successors.first())
            {
                match new.callable.as_ref().and_then(|after| breakage(before, after, change.path)) {
                    _ if names().any(|name| intent.allows_new_signature(name)) => {}
                    Some(how) => {
                        report
                            .accuse(
                                place.path,
                                Some(new.lines.start),
                                format!("the exported function `{name}` {how}"),
                            )
                            .subject = name.clone()
                    }
                    None if new.kind == Kind::Value => report.skip(
                        change.path,
                        format!("`{name}` is now a value whose parameters cannot be read"),
                    ),
                    None => {}
                }
            } else if reexported.contains(owner.unwrap_or(public_name))
                || names().any(|name| intent.allows_removing(name))
                || intent.allows_removing_file(change.old_path())
            {
            } else if in_doubt.contains(&*function.name) {
                report.skip(change.path, format!("`{name}` may be in a part that did not parse"));
            } else if moved.contains(&(owner, public_name)) {
                report.skip(
                    change.path,
                    format!("`{name}` moved to another file, and its callers were not checked"),
                );
            } else if owner.is_none()
                && new.imports.iter().any(|import| {
                    reexported.contains("*")
                        && import.names == ["*"]
                        && change.first_added_in(import.lines).is_some()
                })
            {
                report.skip(
                    change.path,
                    format!("`{name}` may now come from a module that is re-exported whole"),
                );
            } else {
                let message = format!("the exported function `{name}` was removed");
                report
                    .accuse(change.path, change.place_of_removed(function.lines.start), message)
                    .subject = name.clone();
            }
        }
    }
}

fn address<'a>(change: &'a Change, definition: &'a Definition) -> Address<'a> {
    // A Go package spans a folder, as do a C# partial class and a Rust type's `impl` blocks, more or less.
    let unit = match Language::of(change.path) {
        Some(Language::Go | Language::CSharp) => {
            change.path.rsplit_once('/').map_or("", |(folder, _)| folder)
        }
        _ => change.path,
    };
    (unit, definition.owner.as_deref(), definition.alias.as_deref().unwrap_or(&definition.name))
}

/// Nothing can import Go's `main` package.
fn is_program(outline: &Outline) -> bool {
    outline.namespaces == ["main"]
}

fn is_constructor(function: &Definition) -> bool {
    matches!(&*function.name, "constructor" | "__init__" | "new")
}

/// How a call that was right before can be wrong now.
fn breakage(before: &Callable, after: &Callable, path: &str) -> Option<String> {
    // Where types are checked and arguments have no names, a parameter's name is the function's own business.
    let names_matter =
        !matches!(Language::of(path), Some(Language::Rust | Language::Go | Language::Java));
    if before.is_async != after.is_async {
        return Some(if after.is_async { "became async" } else { "is no longer async" }.into());
    }
    let mut matched = vec![false; after.parameters.len()];
    for (position, old) in before.parameters.iter().enumerate() {
        let label = if old.name.is_empty() { &old.type_name } else { &old.name };
        let same_kind =
            |new: &Parameter| (new.rest, new.keyword_only) == (old.rest, old.keyword_only);
        let index = match old {
            Parameter { rest: true, .. } => after.parameters.iter().position(same_kind),
            Parameter { keyword_only: true, .. } => {
                after.parameters.iter().position(|new| new.name == old.name)
            }
            _ => after.parameters.get(position).filter(|new| !new.keyword_only).map(|_| position),
        };
        let Some(index) = index else {
            return Some(format!("no longer takes `{label}` as it did"));
        };
        let new = &after.parameters[index];
        matched[index] = true;
        if new.rest && !old.rest && names_matter {
            continue;
        }
        let is_renamed =
            !old.rest && !old.name.starts_with('_') && old.name != new.name.trim_start_matches('_');
        let is_reordered =
            || !old.name.is_empty() && after.parameters.iter().any(|other| other.name == old.name);
        if is_renamed && (names_matter || is_reordered()) {
            return Some(format!("takes `{}` where it took `{label}`", new.name));
        }
        if old.type_name != new.type_name {
            return Some(format!("takes `{label}` as another type"));
        }
        if old.optional && !new.optional {
            return Some(format!("now requires `{label}`"));
        }
        let has_key = |parameter: &Parameter, key: &str| {
            parameter.keys.iter().any(|(name, _)| name == key || name == "...")
        };
        if let Some((key, _)) = old.keys.iter().find(|(key, _)| key != "..." && !has_key(new, key))
        {
            return Some(format!("no longer takes the property `{key}`"));
        }
    }
    let required = after
        .parameters
        .iter()
        .zip(matched)
        .find(|(new, matched)| !(*matched || new.optional || new.rest));
    if let Some((new, _)) = required {
        return Some(format!(
            "has a new required parameter `{}`",
            if new.name.is_empty() { &new.type_name } else { &new.name }
        ));
    }
    (before.returns != after.returns).then(|| "returns another type".into())
}
