//! The folders and files of a commit.

use std::collections::HashMap;

use adl_diff::Mode;
use anyhow::{Context, Result};
use bstr::{BString, ByteSlice};

use crate::{Object, Objects, Repo};

const FOLDER: u32 = 0o040_000;

#[derive(Clone)]
pub struct TreeEntry {
    /// From the repository's root, or the bare name in the listing of one folder.
    pub path: BString,
    pub mode: u32,
    pub id: String,
}

impl TreeEntry {
    /// Not a folder, a symlink or a submodule.
    pub fn is_regular(&self) -> bool {
        Mode(self.mode).is_regular()
    }

    pub fn is_folder(&self) -> bool {
        self.mode == FOLDER
    }
}

/// Looks paths up in one commit. Only the folders on the way are read, and no symlink is followed.
pub struct Tree {
    pub commit: String,
    objects: Objects,
    folders: HashMap<String, Vec<TreeEntry>>,
}

impl Tree {
    pub fn open(repo: &Repo, revision: &str) -> Result<Self> {
        let mut objects = repo.objects()?;
        let commit = objects.read(format!("{revision}^{{commit}}"))?.with_context(|| {
            format!("{revision} is no commit in this repository; fetch it, or make a first commit")
        })?;
        Ok(Self { commit: commit.id, objects, folders: HashMap::new() })
    }

    /// What `folder` holds: nothing when there is no such folder. The root is `""`.
    pub fn list(&mut self, folder: &str) -> Result<&[TreeEntry]> {
        if !self.folders.contains_key(folder) {
            let tree = match folder {
                "" => Some(format!("{}:", self.commit)),
                _ => self.entry(folder)?.filter(TreeEntry::is_folder).map(|entry| entry.id),
            };
            let entries = tree.map(|tree| self.objects.folder(tree)).transpose()?;
            self.folders.insert(folder.to_owned(), entries.unwrap_or_default());
        }
        Ok(&self.folders[folder])
    }

    pub fn entry(&mut self, path: &str) -> Result<Option<TreeEntry>> {
        let (folder, name) = adl_text::paths::split(path);
        Ok(self.list(folder)?.iter().find(|entry| entry.path == name).cloned())
    }

    /// `None` when this clone lacks it.
    pub fn content(&mut self, entry: &TreeEntry) -> Result<Option<Vec<u8>>> {
        Ok(self.objects.read(&entry.id)?.map(|blob| blob.bytes))
    }

    pub fn regular_file(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        match self.entry(path)? {
            Some(entry) if entry.is_regular() => self.content(&entry),
            _ => Ok(None),
        }
    }
}

impl Repo {
    pub fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        self.objects()?.tree(commit)
    }
}

impl Objects {
    /// The entries of one folder, named as `commit:path`.
    pub fn folder(&mut self, name: impl AsRef<[u8]>) -> Result<Vec<TreeEntry>> {
        match self.read(name)? {
            Some(tree) if tree.is_tree => entries(&tree, b""),
            _ => Ok(Vec::new()),
        }
    }

    /// Every file, symlink and submodule of a commit, by path.
    pub fn tree(&mut self, commit: &str) -> Result<Vec<TreeEntry>> {
        let mut files = Vec::new();
        let mut level = vec![TreeEntry { path: "".into(), mode: FOLDER, id: format!("{commit}:") }];
        while !level.is_empty() {
            let ids: Vec<&str> = level.iter().map(|folder| &*folder.id).collect();
            let mut trees = Vec::new();
            self.read_each(&ids, |_, tree| trees.push(tree.filter(|tree| tree.is_tree)))?;
            for (folder, tree) in std::mem::take(&mut level).into_iter().zip(trees) {
                let tree =
                    tree.with_context(|| format!("git lacks the files of {commit}; fetch it"))?;
                for entry in entries(&tree, &folder.path)? {
                    if entry.is_folder() { level.push(entry) } else { files.push(entry) }
                }
            }
        }
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }
}

/// Each entry is `MODE NAME`, a zero byte, and an id as long as the tree's own.
fn entries(tree: &Object, folder: &[u8]) -> Result<Vec<TreeEntry>> {
    let separator: &[u8] = if folder.is_empty() { b"" } else { b"/" };
    let take_entry = |rest: &mut &[u8]| {
        let (mode, after_mode) = rest.split_once_str(" ")?;
        let (name, after_name) = after_mode.split_once_str("\0")?;
        let (id, after_id) = after_name.split_at_checked(tree.id.len() / 2)?;
        *rest = after_id;
        let mode = match Mode(u32::from_str_radix(mode.to_str().ok()?, 8).ok()?) {
            // Very old trees hold modes such as 100664.
            mode if mode.is_regular() && mode.0 & 0o100 == 0 => Mode::FILE,
            mode if mode.is_regular() => Mode::EXECUTABLE,
            mode => mode,
        };
        let path = [folder, separator, name].concat().into();
        Some(TreeEntry { path, mode: mode.0, id: adl_text::hex(id) })
    };
    let (mut rest, mut entries) = (&tree.bytes[..], Vec::new());
    while !rest.is_empty() {
        entries
            .push(take_entry(&mut rest).with_context(|| format!("tree {} is damaged", tree.id))?);
    }
    Ok(entries)
}
