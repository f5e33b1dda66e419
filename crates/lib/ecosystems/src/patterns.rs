//! Patterns for paths: the globs of config files, and the simpler forms of the built-in lists.

use adl_text::paths::name_of;
use anyhow::{Result, anyhow};
use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

/// Patterns as in `.gitignore`: one with no slash matches at any depth, and a folder covers what
/// it holds.
pub fn glob_set(patterns: &[impl AsRef<str>]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.iter().map(AsRef::as_ref) {
        let anchored = anchor(pattern.trim_end_matches('/'));
        for form in [format!("{anchored}/**"), anchored] {
            set.add(
                glob(&form).map_err(|error| anyhow!("bad glob {pattern:?}: {}", error.kind()))?,
            );
        }
    }
    Ok(set.build()?)
}

pub(crate) fn anchor(pattern: &str) -> String {
    if pattern.contains('/') {
        pattern.trim_start_matches("./").trim_start_matches('/').to_owned()
    } else {
        format!("**/{pattern}")
    }
}

pub(crate) fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(true).build()
}

/// `dir/` is a folder from the root, `a/b.json` one path from the root, and any other pattern a
/// file name at any depth.
pub(crate) fn matches_path(pattern: &str, path: &str) -> bool {
    if let Some(folder) = pattern.strip_suffix('/') {
        // The folder's own name counts: a link put there would redirect everything under it.
        let rest = path.strip_prefix(folder);
        return rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    }
    matches_name(pattern, if pattern.contains('/') { path } else { name_of(path) })
}

/// The pattern holds one `*` anywhere, or one at each end.
pub(crate) fn matches_name(pattern: &str, name: &str) -> bool {
    // Every file of a repository meets every pattern, and the last letter turns most away.
    if !pattern.ends_with('*') && pattern.as_bytes().last() != name.as_bytes().last() {
        return false;
    }
    match pattern.split_once('*') {
        None => name == pattern,
        Some(("", rest)) if let Some(middle) = rest.strip_suffix('*') => name.contains(middle),
        Some((head, tail)) => name.strip_prefix(head).is_some_and(|rest| rest.ends_with(tail)),
    }
}
