//! The regular files of one commit. Symlinks and submodules are never followed, and a file that
//! is never shown has no text.

use std::cell::RefCell;

use adl_ecosystems::{Class, Classifier, Ecosystem, Files, subject_of};
use adl_git::{AttributesByPath, Object, Objects, Repo};
use adl_syntax::Language;
use adl_text::paths::{folder_of, name_of, stem_of};
use anyhow::Result;
use bstr::ByteSlice;

const LARGEST_FILE: usize = 1 << 20;
/// Files asked for at once, and so the most that are read past a byte limit.
const BATCH: usize = 512;

pub struct Entry {
    pub path: String,
    id: String,
}

pub struct Tree {
    /// Sorted by path.
    pub entries: Vec<Entry>,
    objects: RefCell<Objects>,
    attributes: AttributesByPath,
    classes: Classifier,
}

impl Tree {
    pub fn of(repo: &Repo, commit: &str, classes: Classifier) -> Result<Self> {
        let mut objects = repo.objects()?;
        let regular = objects.tree(commit)?.into_iter().filter(|entry| entry.is_regular());
        let entries = regular.filter_map(|entry| {
            Some(Entry { path: String::from_utf8(entry.path.into()).ok()?, id: entry.id })
        });
        let entries: Vec<Entry> = entries.collect();
        // Asking git about every path takes long in a large repository, and is seldom needed.
        let mut attributes = AttributesByPath::default();
        if attributes_hide(&entries, &mut objects)? {
            attributes = repo.attributes(&[commit], entries.iter().map(|entry| &*entry.path))?;
        }
        Ok(Self { entries, objects: objects.into(), attributes, classes })
    }

    /// Also hides what the other commits do, so that a branch cannot show what its base hides.
    pub fn hide_as(&mut self, repo: &Repo, commits: &[&str]) -> Result<()> {
        self.attributes = repo.attributes(commits, self.entries.iter().map(|it| &*it.path))?;
        Ok(())
    }

    fn shown(&self, path: &str, object: Option<Object>) -> Option<Vec<u8>> {
        text_of(object).filter(|text| self.attributes.of(path).hides(path, text).is_none())
    }

    pub fn class(&self, path: &str) -> Class {
        self.classes.classify(path)
    }

    pub fn is_changelog(&self, path: &str) -> bool {
        let names = ["changelog", "changes", "history", "news", "release-notes", "releases"];
        names.iter().any(|name| stem_of(path).eq_ignore_ascii_case(name))
            && self.class(path) == Class::Docs
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        let index = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()?;
        self.entries.get(index)
    }

    /// Everything under a folder, at any depth. The root is `""`.
    pub fn under(&self, folder: &str) -> &[Entry] {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path < prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(&prefix))]
    }

    pub fn text(&self, path: &str) -> Option<Vec<u8>> {
        self.shown(path, self.objects.borrow_mut().read(&self.get(path)?.id).ok()?)
    }

    /// Hands over each text file in turn until `most_bytes` are spent, and says how many entries
    /// it got through.
    pub fn each_text<'e>(
        &self,
        entries: &[&'e Entry],
        most_bytes: usize,
        mut visit: impl FnMut(&'e Entry, Vec<u8>),
    ) -> Result<usize> {
        let (mut bytes, mut done) = (0, 0);
        for batch in entries.chunks(BATCH) {
            if bytes >= most_bytes {
                break;
            }
            let ids: Vec<&str> = batch.iter().map(|entry| entry.id.as_str()).collect();
            self.objects.borrow_mut().read_each(&ids, |index, object| {
                if bytes < most_bytes {
                    done += 1;
                    bytes += object.as_ref().map_or(0, |object| object.bytes.len());
                    if let Some(text) = self.shown(&batch[index].path, object) {
                        visit(batch[index], text);
                    }
                }
            })?;
        }
        Ok(done)
    }
}

/// Whether an attribute may decide what is shown. An LFS pointer is known without one.
fn attributes_hide(entries: &[Entry], objects: &mut Objects) -> Result<bool> {
    let files = entries.iter().filter(|entry| name_of(&entry.path) == ".gitattributes");
    let (ids, mut hide): (Vec<&str>, _) = (files.map(|entry| &*entry.id).collect(), false);
    objects.read_each(&ids, |_, file| {
        let text = file.map(|file| file.bytes).unwrap_or_default().replace("filter=lfs", "");
        hide |= text.contains_str("filter=") || text.contains_str(adl_git::SHOW);
    })?;
    Ok(hide)
}

/// The content of a blob that is neither binary nor too large to search.
pub fn text_of(object: Option<Object>) -> Option<Vec<u8>> {
    let bytes = object.filter(|object| object.is_blob)?.bytes;
    (bytes.len() <= LARGEST_FILE && memchr::memchr(0, &bytes).is_none()).then_some(bytes)
}

impl Files for Tree {
    fn names_in(&self, folder: &str) -> Vec<String> {
        let direct = self.under(folder).iter().filter(|entry| folder_of(&entry.path) == folder);
        direct.map(|entry| name_of(&entry.path).to_owned()).collect()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.text(path)
    }
}

/// Whether `test` is named after `source`.
pub fn is_test_of(test: &str, source: &str) -> bool {
    // A package marker such as `__init__.py` holds no tests.
    !name_of(test).starts_with("__") && subject_of(test) == subject_of(source)
}

/// Source files can use each other if this is the same.
pub fn family(path: &str) -> Option<&'static str> {
    Ecosystem::of(path).map(|it| it.name).or_else(|| Some(Language::of(path)?.name))
}

/// How many leading folders two paths share.
pub fn nearness(one: &str, other: &str) -> usize {
    let folders = |path| folder_of(path).split('/');
    folders(one).zip(folders(other)).take_while(|(one, other)| one == other).count()
}
