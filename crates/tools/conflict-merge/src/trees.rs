//! Merges and edits trees inside the object store. No work tree or index of the user's is touched.

use std::collections::BTreeMap;

use adl_git::{Objects, Repo};
use anyhow::{Context, Result, bail};

use crate::hunks::MARKER_SIZE;

pub struct TreeMerge {
    /// Conflicted files are in it with markers.
    pub tree: String,
    pub unmerged: BTreeMap<String, Unmerged>,
}

#[derive(Default)]
pub struct Unmerged {
    /// The mode and blob of the base, ours and theirs.
    pub stages: [Option<(u32, String)>; 3],
    /// Git's name for a conflict that is not about lines, such as `modify/delete`.
    pub structural: Option<String>,
}

/// `repo` has to be at its top or in its git folder, or git names paths from where it is.
pub fn merge(repo: &Repo, ours: &str, theirs: &str) -> Result<TreeMerge> {
    let attributes = tempfile::NamedTempFile::new().context("cannot make a temporary file")?;
    std::fs::write(&attributes, format!("* conflict-marker-size={MARKER_SIZE}\n"))?;
    let own_attributes = format!("core.attributesFile={}", attributes.path().display());
    let settings = [
        &own_attributes,
        "merge.conflictStyle=diff3",
        "merge.default=text",
        "merge.directoryRenames=conflict",
        "merge.renames=true",
    ];
    let mut command = repo.command(settings.into_iter().flat_map(|setting| ["-c", setting]));
    // The base branch says how its files are merged; the pull request does not.
    command.args(["merge-tree", "--write-tree", "-z", ours, theirs]).env("GIT_ATTR_SOURCE", theirs);
    let output = adl_git::output(&mut command, b"")?;
    let listing = String::from_utf8_lossy(&output.stdout);
    match (output.status.code(), read(&listing)) {
        (Some(0), Some(merged)) => Ok(merged),
        (Some(1), Some(merged)) if !merged.unmerged.is_empty() => Ok(merged),
        _ => {
            let said = String::from_utf8_lossy(&output.stderr);
            bail!("git merge-tree failed (it needs git 2.38 or later): {}", said.trim())
        }
    }
}

fn read(listing: &str) -> Option<TreeMerge> {
    let mut fields = listing.split('\0');
    let tree = fields.next().filter(|tree| !tree.is_empty())?.to_owned();
    let mut unmerged = BTreeMap::<String, Unmerged>::new();
    for record in fields.by_ref().take_while(|record| !record.is_empty()) {
        let (head, path) = record.split_once('\t')?;
        let [mode, id, stage] = head.split(' ').collect::<Vec<_>>()[..] else { return None };
        let stages = &mut unmerged.entry(path.into()).or_default().stages;
        *stages.get_mut(stage.parse::<usize>().ok()?.checked_sub(1)?)? =
            Some((u32::from_str_radix(mode, 8).ok()?, id.into()));
    }
    // Each message is a count, that many paths, a stable kind, and prose.
    while let Some(count) = fields.next().and_then(|count| count.parse().ok()) {
        let paths: Vec<&str> = fields.by_ref().take(count).collect();
        let (kind, _prose) = (fields.next()?, fields.next()?);
        let kind = kind.strip_prefix("CONFLICT").map(|kind| kind.trim_matches([' ', '(', ')']));
        if let Some(kind) = kind.filter(|kind| *kind != "contents") {
            let listed: Vec<&str> =
                paths.iter().copied().filter(|path| unmerged.contains_key(*path)).collect();
            for path in if listed.is_empty() { paths } else { listed } {
                unmerged.entry(path.into()).or_default().structural = Some(kind.into());
            }
        }
    }
    Some(TreeMerge { tree, unmerged })
}

/// A file's text, unless it is absent or is not UTF-8 text.
pub fn text(objects: &mut Objects, name: &str) -> Result<Option<String>> {
    let blob = objects.read(name)?.filter(|found| found.is_blob && !found.bytes.contains(&0));
    Ok(blob.and_then(|blob| String::from_utf8(blob.bytes).ok()))
}

/// The tree with these files written, or deleted where there is no text. Modes stay.
pub fn with_files(repo: &Repo, tree: &str, files: &[(String, Option<String>)]) -> Result<String> {
    if files.is_empty() {
        return Ok(tree.to_owned());
    }
    let modes: BTreeMap<_, _> =
        repo.tree(tree)?.into_iter().map(|entry| (entry.path, entry.mode)).collect();
    let entry = |(path, text): &(String, Option<String>)| {
        let mode = *modes.get(path.as_bytes()).unwrap_or(&0o100_644);
        let id = text.as_ref().map(|text| repo.store(text.as_bytes())).transpose()?;
        Ok((path.clone(), id.map(|id| (mode, id))))
    };
    repo.tree_with(tree, &files.iter().map(entry).collect::<Result<Vec<_>>>()?)
}
