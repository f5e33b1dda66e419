//! Whether every call that fitted one signature fits another.

use adl_syntax::{Callable, Parameter};

/// The reasons are worded to follow the function's name.
pub(crate) enum Compatibility {
    Kept,
    Unsure(&'static str),
    Broken(String),
}

/// Parameters are looked up by name among each other, so only this many are.
const MAX_PARAMETERS: usize = 255;

pub(crate) fn compare(before: &Callable, after: &Callable, names_matter: bool) -> Compatibility {
    use Compatibility::{Broken, Kept, Unsure};
    if before == after {
        return Kept;
    }
    let count: usize = before.parameters.iter().map(|parameter| 1 + parameter.keys.len()).sum();
    if count > MAX_PARAMETERS {
        return Unsure("has too many parameters to compare");
    }
    if before.is_async != after.is_async {
        return Broken(if after.is_async { "became async" } else { "is no longer async" }.into());
    }
    let mut matched = vec![false; after.parameters.len()];
    let mut so_far = Kept;
    for (position, old) in before.parameters.iter().enumerate() {
        let Some(index) = counterpart(old, position, &after.parameters) else {
            return Broken(format!("no longer takes `{}` as it did", label(old)));
        };
        let new = &after.parameters[index];
        matched[index] = true;
        if new.rest && !old.rest && new.type_name.is_empty() {
            continue;
        }
        if old.rest && !old.keyword_only && index > position {
            let ahead = label(&after.parameters[position]);
            return Broken(format!("takes `{ahead}` where it took `{}`", label(old)));
        }
        let is_renamed =
            !old.rest && !old.name.starts_with('_') && old.name != new.name.trim_start_matches('_');
        let is_reordered =
            || !old.name.is_empty() && after.parameters.iter().any(|other| other.name == old.name);
        if is_renamed && (names_matter || is_reordered()) {
            return Broken(format!("takes `{}` where it took `{}`", new.name, label(old)));
        }
        if old.type_name != new.type_name && !matches!(&*new.type_name, "any" | "object" | "Object")
        {
            if !new.type_name.starts_with("impl") {
                return Broken(format!("takes `{}` as another type", label(old)));
            }
            so_far = Unsure("takes a more general type, which may or may not cover the old one");
        }
        if old.optional && !new.optional {
            return Broken(format!("now requires `{}`", label(old)));
        }
        let is_kept =
            |key: &String| key == "..." || new.keys.iter().any(|name| name == key || name == "...");
        if let Some(key) = old.keys.iter().find(|key| !is_kept(key)) {
            return Broken(format!("no longer takes the property `{key}`"));
        }
    }
    let mut added = after.parameters.iter().zip(matched).filter(|(_, matched)| !matched);
    match added.find(|(new, _)| !new.optional && !new.rest) {
        Some((new, _)) => Broken(format!("has a new required parameter `{}`", label(new))),
        None if before.returns != after.returns => Broken("returns another type".into()),
        None => so_far,
    }
}

/// The parameter that now receives what `old` did.
fn counterpart(old: &Parameter, position: usize, parameters: &[Parameter]) -> Option<usize> {
    match old {
        Parameter { rest: true, .. } => {
            parameters.iter().position(|new| new.rest && new.keyword_only == old.keyword_only)
        }
        Parameter { keyword_only: true, .. } => {
            parameters.iter().position(|new| new.name == old.name)
        }
        _ => {
            let mut positional = parameters.iter().take_while(|new| !new.keyword_only).enumerate();
            positional.position(|(at, new)| at == position || new.rest)
        }
    }
}

fn label(parameter: &Parameter) -> &str {
    if parameter.name.is_empty() { &parameter.type_name } else { &parameter.name }
}
