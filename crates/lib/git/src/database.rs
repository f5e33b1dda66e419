//! Reads objects straight from a repository's files.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use bstr::ByteSlice;
use gix_hash::{ObjectId, Prefix};
use gix_object::{CommitRefIter, Find, Kind, TreeRefIter};

use crate::Object;
use crate::files::Files;

pub(crate) struct Database {
    files: Files,
    objects: gix_odb::HandleArc,
    /// The last name that was looked up.
    named: Option<(Vec<u8>, ObjectId)>,
    /// The commits and trees on the way to the paths that were asked for.
    passed: HashMap<ObjectId, (Kind, Vec<u8>)>,
}

impl Database {
    pub fn around(dir: &Path) -> Option<Self> {
        let files = Files::around(dir)?;
        let objects = gix_odb::at(files.common_dir.join("objects"), files.hash).ok()?;
        Some(Self { files, objects: objects.into_arc().ok()?, named: None, passed: HashMap::new() })
    }

    /// `None` when git has to be asked, and `Some(None)` when there is surely no such path.
    pub fn read(&mut self, name: &[u8]) -> Option<Option<Object>> {
        let (revision, wanted) = match name.strip_suffix(b"^{commit}") {
            Some(revision) if !name.contains(&b':') => (revision, Some(Kind::Commit)),
            _ => (name, None),
        };
        let id = match revision.split_once_str(":") {
            Some((_, path)) if path.starts_with(b"./") || path.starts_with(b"../") => return None,
            Some((commit, path)) => match self.id_at(commit, path)? {
                Some(id) => id,
                None => return Some(None),
            },
            None => self.id_of(revision)?,
        };
        let mut bytes = Vec::new();
        let data = self.objects.try_find(&id, &mut bytes).ok()??;
        // The buffer is also the room in which deltas are applied, so it is not the object itself.
        let (kind, bytes) = (data.kind, data.data.to_vec());
        let (is_blob, is_tree) = (kind == Kind::Blob, kind == Kind::Tree);
        let object = Object { id: id.to_string(), is_blob, is_tree, bytes };
        wanted.is_none_or(|wanted| wanted == kind).then_some(Some(object))
    }

    fn id_of(&mut self, revision: &[u8]) -> Option<ObjectId> {
        let text = revision.to_str().ok()?;
        let whole = self.files.hash.len_in_hex();
        if let Some(id) = text.parse().ok().filter(|_| text.len() == whole) {
            return Some(id);
        }
        if let Some((_, id)) = self.named.as_ref().filter(|(name, _)| name == revision) {
            return Some(*id);
        }
        // As in git, a ref wins over an abbreviated id.
        let id = match self.files.refs()?.resolve(text) {
            Some(id) => id.parse().ok()?,
            None => {
                let prefix = Prefix::from_hex(text).ok().filter(|_| text.len() < whole)?;
                self.objects.lookup_prefix(prefix, None).ok()??.ok()?
            }
        };
        self.named = Some((revision.into(), id));
        Some(id)
    }

    fn id_at(&mut self, revision: &[u8], path: &[u8]) -> Option<Option<ObjectId>> {
        let (mut id, hash) = (self.id_of(revision)?, self.files.hash);
        match self.pass(id)? {
            (Kind::Commit, bytes) => id = CommitRefIter::from_bytes(bytes, hash).tree_id().ok()?,
            (Kind::Tree, _) => {}
            _ => return None,
        }
        let mut is_folder = true;
        for name in path.split_inclusive(|byte| *byte == b'/') {
            if !is_folder {
                return Some(None);
            }
            let name = name.strip_suffix(b"/").unwrap_or(name);
            let mut entries = TreeRefIter::from_bytes(&self.pass(id)?.1, hash);
            match entries.find(|entry| entry.as_ref().map_or(true, |entry| entry.filename == name))
            {
                Some(entry) => {
                    let entry = entry.ok()?;
                    (id, is_folder) = (entry.oid.to_owned(), entry.mode.is_tree());
                }
                None => return Some(None),
            }
        }
        Some(Some(id))
    }

    fn pass(&mut self, id: ObjectId) -> Option<&(Kind, Vec<u8>)> {
        Some(match self.passed.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let mut buffer = Vec::new();
                let data = self.objects.try_find(&id, &mut buffer).ok()??;
                place.insert((data.kind, data.data.to_vec()))
            }
        })
    }
}
