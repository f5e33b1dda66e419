//! The commit that a candidate builds on. Only the folders on the way to an edited file are read.

use std::collections::HashMap;

use adl_diff::Mode;
use adl_git::{Objects, Repo, TreeEntry};
use anyhow::{Context, Result};

pub const FOLDER: Mode = Mode(0o040000);

pub struct Entry {
    pub mode: Mode,
    id: String,
}

pub struct Base {
    pub commit: String,
    objects: Objects,
    folders: HashMap<String, Vec<TreeEntry>>,
}

impl Base {
    pub fn open(repo: &Repo, revision: &str) -> Result<Self> {
        let mut objects = repo.objects()?;
        let commit = objects.read(format!("{revision}^{{commit}}"))?.with_context(|| {
            format!("{revision} is no commit in this repository; fetch it, or make a first commit")
        })?;
        Ok(Base { commit: commit.id, objects, folders: HashMap::new() })
    }

    /// What `folder` holds: nothing when there is no such folder. The root is `""`.
    pub fn list(&mut self, folder: &str) -> Result<&[TreeEntry]> {
        if !self.folders.contains_key(folder) {
            let tree = match folder {
                "" => Some(format!("{}:", self.commit)),
                _ => self.entry(folder)?.filter(|entry| entry.mode == FOLDER).map(|entry| entry.id),
            };
            let entries = tree.map(|tree| self.objects.folder(tree)).transpose()?;
            self.folders.insert(folder.to_owned(), entries.unwrap_or_default());
        }
        Ok(&self.folders[folder])
    }

    pub fn entry(&mut self, path: &str) -> Result<Option<Entry>> {
        let (folder, name) = adl_text::paths::split(path);
        let entry = self.list(folder)?.iter().find(|entry| entry.path == name);
        Ok(entry.map(|entry| Entry { mode: Mode(entry.mode), id: entry.id.clone() }))
    }

    pub fn content(&mut self, entry: &Entry) -> Result<Vec<u8>> {
        let blob = self.objects.read(&entry.id)?;
        Ok(blob.with_context(|| format!("object {} is missing; fetch it", entry.id))?.bytes)
    }
}
