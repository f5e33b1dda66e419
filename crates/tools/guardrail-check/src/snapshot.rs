//! The repository with the patch applied. Nothing is read until an import needs it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Bound;
use std::sync::{Arc, Mutex, OnceLock};

use adl_ecosystems::manifests::{Ecosystem, Files, Manifest};
use adl_git::{Objects, Repo, records};
use adl_text::paths::{folder_of, folders_above, name_of};
use anyhow::Result;
use bstr::ByteSlice;

use crate::change::Change;
use crate::imports;
use crate::judge::Source;

const ECOSYSTEMS: usize = 6;

enum Content {
    Blob(String),
    /// By its place among the changes.
    Patched(usize),
    Unknown,
}

#[derive(Default)]
struct Listing {
    /// `None` for the index.
    commit: Option<String>,
    files: BTreeMap<String, Content>,
    names: HashMap<String, Vec<String>>,
}

type ManifestCache = HashMap<(Ecosystem, String), Option<Arc<Manifest>>>;

pub(crate) struct Snapshot<'a> {
    source: Source<'a>,
    changes: &'a [Change<'a>],
    objects: Mutex<Objects>,
    listing: OnceLock<Listing>,
    manifests: Mutex<ManifestCache>,
    all_manifests: [OnceLock<Vec<Arc<Manifest>>>; ECOSYSTEMS],
    imported: [OnceLock<BTreeSet<String>>; ECOSYSTEMS],
    top_level: OnceLock<Option<Repo>>,
    /// The first git command that failed.
    failure: OnceLock<String>,
}

impl<'a> Snapshot<'a> {
    pub fn new(source: Source<'a>, objects: Objects, changes: &'a [Change<'a>]) -> Self {
        Self {
            source,
            changes,
            objects: Mutex::new(objects),
            listing: OnceLock::new(),
            manifests: Mutex::default(),
            all_manifests: Default::default(),
            imported: Default::default(),
            top_level: OnceLock::new(),
            failure: OnceLock::new(),
        }
    }

    /// Why what was not found may be there all the same.
    pub fn doubt(&self) -> Option<String> {
        self.failure.get().cloned()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.listing().files.keys().map(String::as_str)
    }

    /// The folders that hold files directly.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.listing().names.keys().map(String::as_str)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.listing().files.contains_key(path)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        let mut from =
            self.listing().files.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        from.next().is_some_and(|(first, _)| first.starts_with(&prefix))
    }

    /// Whether one of the paths is ignored, or lies behind a link or in a submodule, where git cannot see it.
    pub fn is_any_hidden(&self, paths: &[String]) -> bool {
        if paths.iter().flat_map(|path| folders_above(path)).any(|folder| self.exists(folder)) {
            return true;
        }
        let Some(repo) =
            self.top_level.get_or_init(|| self.source.repo.top_level().ok().map(Repo::at))
        else {
            return false;
        };
        let input: String = paths.iter().map(|path| format!("./{path}\0")).collect();
        adl_git::run(
            &mut repo.command(["check-ignore", "--no-index", "--stdin", "-z"]),
            input.as_bytes(),
        )
        .is_ok()
    }

    /// The manifests in the folders above a file, nearest first.
    pub fn manifests_above(&self, ecosystem: Ecosystem, path: &str) -> Vec<Arc<Manifest>> {
        folders_above(path).filter_map(|folder| self.manifest_in(ecosystem, folder)).collect()
    }

    pub fn all_manifests(&self, ecosystem: Ecosystem) -> &[Arc<Manifest>] {
        self.all_manifests[ecosystem as usize].get_or_init(|| {
            let holders = self
                .listing()
                .names
                .iter()
                .filter(|(_, names)| names.iter().any(|name| ecosystem.is_manifest(name)));
            holders.filter_map(|(folder, _)| self.manifest_in(ecosystem, folder)).collect()
        })
    }

    /// Whether the patch declares a dependency that was not there before.
    pub fn adds_dependency(&self, ecosystem: Ecosystem) -> bool {
        let is_manifest = |change: &&Change| ecosystem.is_manifest(name_of(change.path));
        self.changes.iter().filter(is_manifest).any(|change| {
            let Ok((old, new)) = &change.sides else { return true };
            let declared = |bytes| ecosystem.dependencies_in(change.path, bytes);
            !declared(new).is_subset(&declared(old))
        })
    }

    /// The namespaces and packages that the patched files declare.
    pub fn declared_namespaces(&self) -> impl Iterator<Item = &str> {
        self.changes
            .iter()
            .filter_map(Change::parsed)
            .flat_map(|(_, new)| &new.namespaces)
            .map(String::as_str)
    }

    /// Every module that the repository imported before the patch.
    pub fn imported(&self, ecosystem: Ecosystem) -> impl Iterator<Item = &str> {
        let modules = self.imported[ecosystem as usize].get_or_init(|| {
            let patched = self
                .changes
                .iter()
                .filter(|change| Ecosystem::of(change.old_path()) == Some(ecosystem));
            let mut modules = self.or_doubt(self.search_unpatched(ecosystem));
            modules.extend(
                patched
                    .filter_map(Change::parsed)
                    .flat_map(|(old, _)| &old.imports)
                    .map(|import| import.module.clone()),
            );
            modules
        });
        modules.iter().map(String::as_str)
    }

    fn search_unpatched(&self, ecosystem: Ecosystem) -> Result<BTreeSet<String>> {
        let (search, commit) = (imports::search(ecosystem), self.listing().commit.as_deref());
        let mut command = self.source.repo.command([
            "grep",
            "-I",
            "-E",
            "-o",
            "-z",
            "--full-name",
            "--no-line-number",
            "--no-column",
            "--no-color",
        ]);
        command.args([
            "--no-recurse-submodules",
            "-e",
            search.pattern,
            commit.unwrap_or("--cached"),
            "--",
        ]);
        let output = adl_git::output(
            command.args(search.extensions.iter().map(|extension| format!(":/*.{extension}"))),
            &[],
        )?;
        anyhow::ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            "git grep failed: {}",
            output.stderr.trim().as_bstr()
        );
        let patched: HashSet<&str> = self.changes.iter().flat_map(Change::touched_paths).collect();
        let text = String::from_utf8_lossy(&output.stdout);
        let matches = text.lines().filter_map(|line| {
            line.get(commit.map_or(0, |commit| commit.len() + 1)..)?.split_once('\0')
        });
        Ok(matches
            .filter(|(path, _)| !patched.contains(path))
            .map(|(_, found)| (search.module)(found).to_owned())
            .collect())
    }

    fn manifest_in(&self, ecosystem: Ecosystem, folder: &str) -> Option<Arc<Manifest>> {
        let mut cache = self.manifests.lock().ok()?;
        cache
            .entry((ecosystem, folder.to_owned()))
            .or_insert_with(|| ecosystem.manifest_in(self, folder).map(Arc::new))
            .clone()
    }

    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let mut listing = self.or_doubt(self.list());
            for path in self.changes.iter().flat_map(Change::touched_paths) {
                listing.files.remove(path);
            }
            for (index, change) in
                self.changes.iter().enumerate().filter(|(_, change)| !change.is_deleted())
            {
                listing.files.insert(change.path.to_owned(), Content::Patched(index));
            }
            for path in listing.files.keys() {
                listing
                    .names
                    .entry(folder_of(path).to_owned())
                    .or_default()
                    .push(name_of(path).to_owned());
            }
            listing
        })
    }

    fn list(&self) -> Result<Listing> {
        let commit = match self.source.commit {
            Some(commit) => commit.to_owned(),
            None => {
                let checkout = self.list_checkout()?;
                match self.commit_elsewhere(&checkout)? {
                    Some(commit) => commit,
                    None => return Ok(checkout),
                }
            }
        };
        let files = self
            .source
            .repo
            .tree(&commit)?
            .into_iter()
            .map(|entry| (entry.path.to_string(), Content::Blob(entry.id)));
        Ok(Listing { commit: Some(commit), files: files.collect(), ..Listing::default() })
    }

    /// The index, and the untracked files, which `git diff` leaves out.
    fn list_checkout(&self) -> Result<Listing> {
        let listed = self.source.repo.bytes([
            "ls-files",
            "-z",
            "--stage",
            "--others",
            "--exclude-standard",
            "--full-name",
            ":/",
        ])?;
        let file = |record: &[u8]| {
            let record = record.to_str_lossy();
            match record
                .split_once('\t')
                .and_then(|(head, path)| Some((head.split(' ').nth(1)?, path)))
            {
                Some((id, path)) => (path.to_owned(), Content::Blob(id.to_owned())),
                None => (record.into_owned(), Content::Unknown),
            }
        };
        Ok(Listing { files: records(&listed).map(file).collect(), ..Listing::default() })
    }

    /// For a diff from another part of history, such as `git show` gives: the commit that made one of its files.
    fn commit_elsewhere(&self, checkout: &Listing) -> Result<Option<String>> {
        let is_foreign = |change: &&Change| match checkout
            .files
            .get(change.path)
            .or(checkout.files.get(change.old_path()))
        {
            Some(Content::Blob(id)) => ![change.diff.old_blob, change.diff.new_blob]
                .into_iter()
                .flatten()
                .any(|blob| id.starts_with(blob)),
            _ => !change.is_new(),
        };
        let is_stored = |blob: &&str| {
            self.objects
                .lock()
                .is_ok_and(|mut objects| objects.read(blob).is_ok_and(|object| object.is_some()))
        };
        let foreign = self
            .changes
            .iter()
            .filter(is_foreign)
            .find_map(|change| Some((change.diff.new_blob.filter(is_stored)?, change.path)));
        let Some((blob, path)) = foreign else { return Ok(None) };
        // Newest first: the commit that replaced this version, if one did, and then the one that made it.
        let found = self.source.repo.text([
            "log",
            "--all",
            "-2",
            "--format=%H",
            "--no-patch",
            &format!("--find-object={blob}"),
            "--",
            &format!(":(top,literal){path}"),
        ])?;
        Ok(found.lines().last().map(str::to_owned))
    }

    fn or_doubt<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.failure.get_or_init(|| format!("{error:#}"));
            T::default()
        })
    }
}

impl Files for Snapshot<'_> {
    fn names_in(&self, folder: &str) -> Vec<String> {
        self.listing().names.get(folder).cloned().unwrap_or_default()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        match self.listing().files.get(path)? {
            Content::Blob(id) => Some(self.or_doubt(self.objects.lock().ok()?.read(id))?.bytes),
            Content::Patched(index) => {
                self.changes[*index].sides.as_ref().ok().map(|(_, new)| new.clone())
            }
            Content::Unknown => None,
        }
    }
}
