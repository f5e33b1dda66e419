//! Lists the folders and files of a commit.

use anyhow::{Context, Result};
use bstr::BString;
use gix_object::TreeRefIter;

use crate::{Object, Objects, Repo};

const FOLDER: u32 = 0o040_000;

pub struct TreeEntry {
    /// From the repository's root.
    pub path: BString,
    pub mode: u32,
    pub id: String,
}

impl TreeEntry {
    /// Not a symlink or a submodule.
    pub fn is_regular(&self) -> bool {
        self.mode & 0o170_000 == 0o100_000
    }
}

impl Repo {
    pub fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        self.objects()?.tree(commit)
    }
}

impl Objects {
    /// The entries of one folder, named as `commit:path`, with their bare names as paths.
    pub fn folder(&mut self, name: impl AsRef<[u8]>) -> Result<Vec<TreeEntry>> {
        self.read(name)?
            .filter(|tree| tree.is_tree)
            .map_or(Ok(Vec::new()), |tree| entries(&tree, b""))
    }

    /// Every file, symlink and submodule of a commit, by path.
    pub fn tree(&mut self, commit: &str) -> Result<Vec<TreeEntry>> {
        let mut files = Vec::new();
        let mut level = vec![TreeEntry { path: "".into(), mode: FOLDER, id: format!("{commit}:") }];
        while !level.is_empty() {
            let (ids, mut listed): (Vec<&str>, _) =
                (level.iter().map(|it| &*it.id).collect(), Vec::new());
            self.read_each(&ids, |index, tree| {
                let tree = tree.filter(|tree| tree.is_tree);
                let tree =
                    tree.with_context(|| format!("git lacks the files of {commit}; fetch it"));
                listed.push(tree.and_then(|tree| entries(&tree, &level[index].path)));
            })?;
            level.clear();
            for entry in listed.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten() {
                if entry.mode == FOLDER { level.push(entry) } else { files.push(entry) }
            }
        }
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }
}

fn entries(tree: &Object, folder: &[u8]) -> Result<Vec<TreeEntry>> {
    let hash = gix_hash::Kind::from_hex_len(tree.id.len()).context("git names a tree oddly")?;
    let separator: &[u8] = if folder.is_empty() { b"" } else { b"/" };
    let entries = TreeRefIter::from_bytes(&tree.bytes, hash).map(|entry| {
        let entry = entry.with_context(|| format!("tree {} is damaged", tree.id))?;
        let path = [folder, separator, entry.filename].concat().into();
        // Through its kind, since very old trees hold modes such as 100664.
        Ok(TreeEntry { path, mode: entry.mode.kind() as u32, id: entry.oid.to_string() })
    });
    entries.collect()
}
