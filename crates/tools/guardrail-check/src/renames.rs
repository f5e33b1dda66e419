//! Tests that only follow a rename. Permission for the rename covers them.

use std::collections::HashMap;

use adl_ecosystems::Class;
use adl_syntax::Definition;
use adl_syntax::{is_word_character, words};

use crate::change::ChangedFile;
use crate::permissions::Permissions;

/// For each change, whether it is a test file in which nothing but permitted renames happened.
pub(crate) fn followers(changes: &[ChangedFile], permissions: &Permissions) -> Vec<bool> {
    let sources = changes.iter().filter(|change| change.class == Class::Src);
    let renames: HashMap<&str, &str> =
        sources.flat_map(|change| permitted(change, permissions)).collect();
    let follows = |change: &ChangedFile| {
        let Ok((old, new)) = &change.contents else { return false };
        let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
        // A case is often named after what it tests, as `test_total` is.
        let is_renamed = |(old, new): (&str, &str)| {
            old == new || renames.iter().any(|(from, to)| old.replace(from, to) == new)
        };
        let marks =
            |text: &str| text.replace(|c| is_word_character(c) || char::is_whitespace(c), "");
        marks(&old) == marks(&new)
            && words(&old).count() == words(&new).count()
            && words(&old).zip(words(&new)).all(is_renamed)
    };
    let is_test = |change: &ChangedFile| change.class == Class::Test && !change.is_new();
    changes.iter().map(|change| !renames.is_empty() && is_test(change) && follows(change)).collect()
}

/// The old and new word wherever an allowed declaration changed in its words alone.
fn permitted<'a>(change: &'a ChangedFile, permissions: &Permissions) -> Vec<(&'a str, &'a str)> {
    let Some((old, new)) = change.parsed() else { return Vec::new() };
    let mut renames = Vec::new();
    for before in old
        .definitions
        .iter()
        .filter(|it| new.definitions.iter().all(|now| now.signature != it.signature))
    {
        let end = change.new_line_of(before.lines.end);
        let is_successor = |after: &&Definition| {
            after.kind == before.kind
                && after.lines.end == end
                && words(&after.signature).count() == words(&before.signature).count()
        };
        let Some(after) = new.definitions.iter().find(is_successor) else { continue };
        let is_allowed = permissions.allow_name(&before.qualified_name())
            || permissions.allow_name(&before.name)
            || after.name == before.name && permissions.allow_new_signature(&before.name);
        if is_allowed {
            let pairs = words(&before.signature).zip(words(&after.signature));
            renames.extend(pairs.filter(|(old, new)| old != new));
        }
    }
    renames
}
