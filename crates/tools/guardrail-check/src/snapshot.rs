//! The repository with the patch applied. Nothing is read until an import needs it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use adl_ecosystems::{ECOSYSTEMS, Ecosystem, Files, Manifest};
use adl_git::{Objects, Repo, records};
use adl_syntax::Language;
use adl_syntax::imports::{Project, Resolver};
use adl_text::paths::{folders_above, name_of, split};
use anyhow::Result;
use bstr::ByteSlice;

use crate::change::ChangedFile;

/// The repository that a diff belongs to, and the commit that it leads to if that is known.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub repo: &'a Repo,
    pub commit: Option<&'a str>,
}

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

/// What has been found out about one ecosystem.
#[derive(Default)]
struct Cache {
    by_folder: Mutex<HashMap<String, Option<Arc<Manifest>>>>,
    all_manifests: OnceLock<Vec<Arc<Manifest>>>,
    imported: OnceLock<BTreeSet<String>>,
}

pub(crate) struct Snapshot<'a> {
    origin: Origin<'a>,
    changes: &'a [ChangedFile<'a>],
    objects: Mutex<Objects>,
    listing: OnceLock<Listing>,
    caches: HashMap<&'static str, Cache>,
    top_level: OnceLock<Option<Repo>>,
    /// The first git command that failed.
    failure: OnceLock<String>,
}

impl<'a> Snapshot<'a> {
    pub fn new(origin: Origin<'a>, objects: Objects, changes: &'a [ChangedFile<'a>]) -> Self {
        Self {
            origin,
            changes,
            objects: Mutex::new(objects),
            listing: OnceLock::new(),
            caches: ECOSYSTEMS.iter().map(|it| (it.name, Cache::default())).collect(),
            top_level: OnceLock::new(),
            failure: OnceLock::new(),
        }
    }

    /// Why what was not found may be there all the same.
    pub fn failure(&self) -> Option<String> {
        self.failure.get().cloned()
    }

    /// What `git grep` prints for the files with these extensions that the patch leaves alone: each
    /// path, with a match.
    fn grep_unpatched<'e>(
        &self,
        search: &[&str],
        extensions: impl Iterator<Item = &'e &'e str>,
    ) -> Result<Vec<(String, String)>> {
        let commit = self.listing().commit.as_deref();
        let options = "grep -I -o -z --full-name --no-line-number --no-column --no-color --no-recurse-submodules";
        let mut command = self.origin.repo.command(options.split(' '));
        command.args(search).args([commit.unwrap_or("--cached"), "--"]);
        command.args(extensions.map(|extension| format!(":/*.{extension}")));
        let output = adl_git::output(&mut command, &[])?;
        let has_searched = matches!(output.status.code(), Some(0 | 1));
        anyhow::ensure!(has_searched, "git grep failed: {}", output.stderr.trim().as_bstr());
        let patched: HashSet<&str> =
            self.changes.iter().flat_map(ChangedFile::touched_paths).collect();
        let text = String::from_utf8_lossy(&output.stdout);
        let path_start = commit.map_or(0, |commit| commit.len() + 1);
        let matches = text.lines().filter_map(|line| line.get(path_start..)?.split_once('\0'));
        let unpatched = matches.filter(|(path, _)| !patched.contains(path));
        Ok(unpatched.map(|(path, found)| (path.to_owned(), found.to_owned())).collect())
    }

    /// The imports in the files that the patch leaves alone.
    fn search_unpatched(&self, resolver: &Resolver) -> Result<BTreeSet<String>> {
        let extensions = resolver.ecosystem.extensions.iter().chain(resolver.also_searched);
        let matches = self.grep_unpatched(&["-E", "-e", resolver.pattern], extensions)?;
        Ok(matches.iter().map(|(_, found)| (resolver.module_in)(found).to_owned()).collect())
    }

    /// The wanted files in a language that hold any of `texts` and that the patch leaves alone.
    pub fn unpatched_with(
        &self,
        texts: &[&str],
        language: &Language,
        is_wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = (String, Vec<u8>)> {
        let patterns = texts.iter().flat_map(|text| ["-e", text]);
        let search: Vec<&str> = ["-F"].into_iter().chain(patterns).collect();
        let extensions =
            language.resolver.map_or(language.extensions, |it| it.ecosystem.extensions);
        let matches = match texts {
            [] => Vec::new(),
            _ => self.or_note_failure(self.grep_unpatched(&search, extensions.iter())),
        };
        let paths: BTreeSet<String> = matches.into_iter().map(|(path, _)| path).collect();
        let wanted = paths.into_iter().filter(move |path| is_wanted(path));
        wanted.filter_map(|path| self.read(&path).map(|source| (path, source)))
    }

    fn manifest_in(&self, ecosystem: &Ecosystem, folder: &str) -> Option<Arc<Manifest>> {
        let mut cache = self.caches[ecosystem.name].by_folder.lock().ok()?;
        let read = || ecosystem.manifest_in(self, folder).map(Arc::new);
        cache.entry(folder.to_owned()).or_insert_with(read).clone()
    }

    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let mut listing = self.or_note_failure(self.list());
            for path in self.changes.iter().flat_map(ChangedFile::touched_paths) {
                listing.files.remove(path);
            }
            for (index, change) in
                self.changes.iter().enumerate().filter(|(_, change)| !change.is_deleted())
            {
                listing.files.insert(change.path.to_owned(), Content::Patched(index));
            }
            for (folder, name) in listing.files.keys().map(|path| split(path)) {
                listing.names.entry(folder.to_owned()).or_default().push(name.to_owned());
            }
            listing
        })
    }

    fn list(&self) -> Result<Listing> {
        let commit = match self.origin.commit {
            Some(commit) => commit.to_owned(),
            None => {
                let checkout = self.list_checkout()?;
                match self.commit_elsewhere(&checkout)? {
                    Some(commit) => commit,
                    None => return Ok(checkout),
                }
            }
        };
        let entries = self.origin.repo.tree(&commit)?.into_iter();
        let files = entries.map(|entry| (entry.path.to_string(), Content::Blob(entry.id)));
        Ok(Listing { commit: Some(commit), files: files.collect(), ..Listing::default() })
    }

    /// The index, and the untracked files, which `git diff` leaves out.
    fn list_checkout(&self) -> Result<Listing> {
        let options = "ls-files -z --stage --others --exclude-standard --full-name :/";
        let listed = self.origin.repo.bytes(options.split(' '))?;
        let file = |record: &[u8]| {
            let record = record.to_str_lossy();
            let staged = record.split_once('\t');
            match staged.and_then(|(head, path)| Some((head.split(' ').nth(1)?, path))) {
                Some((id, path)) => (path.to_owned(), Content::Blob(id.to_owned())),
                None => (record.into_owned(), Content::Unknown),
            }
        };
        Ok(Listing { files: records(&listed).map(file).collect(), ..Listing::default() })
    }

    /// For a diff from another part of history, such as `git show` gives: the commit that made one of its files.
    fn commit_elsewhere(&self, checkout: &Listing) -> Result<Option<String>> {
        let is_foreign = |change: &&ChangedFile| {
            let mut blobs = [change.diff.old_blob, change.diff.new_blob].into_iter().flatten();
            match checkout.files.get(change.path).or(checkout.files.get(change.old_path())) {
                Some(Content::Blob(id)) => !blobs.any(|blob| id.starts_with(blob)),
                _ => !change.is_new(),
            }
        };
        let is_stored = |blob: &&str| {
            self.objects.lock().is_ok_and(|mut objects| matches!(objects.read(blob), Ok(Some(_))))
        };
        let mut foreign = self.changes.iter().filter(is_foreign);
        let stored = foreign.find_map(|it| Some((it.diff.new_blob.filter(is_stored)?, it.path)));
        let Some((blob, path)) = stored else { return Ok(None) };
        // Newest first: the commit that replaced this version, if one did, and then the one that made it.
        let (object, path) = (format!("--find-object={blob}"), format!(":(top,literal){path}"));
        let log = ["log", "--all", "-2", "--format=%H", "--no-patch", &object, "--", &path];
        let found = self.origin.repo.text(log)?;
        Ok(found.lines().last().map(str::to_owned))
    }

    fn or_note_failure<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.failure.get_or_init(|| format!("{error:#}"));
            T::default()
        })
    }
}

impl Project for Snapshot<'_> {
    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.listing().files.keys().map(String::as_str))
    }

    fn folders(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.listing().names.keys().map(String::as_str))
    }

    fn exists(&self, path: &str) -> bool {
        self.listing().files.contains_key(path)
    }

    fn is_folder(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        let first = self.listing().files.range(prefix.clone()..).next();
        first.is_some_and(|(first, _)| first.starts_with(&prefix))
    }

    fn is_any_hidden(&self, paths: &[String]) -> bool {
        if paths.iter().flat_map(|path| folders_above(path)).any(|folder| self.exists(folder)) {
            return true;
        }
        let top_level = || self.origin.repo.top_level().ok().map(Repo::at);
        let Some(repo) = self.top_level.get_or_init(top_level) else { return false };
        let input: String = paths.iter().map(|path| format!("./{path}\0")).collect();
        let mut command = repo.command(["check-ignore", "--no-index", "--stdin", "-z"]);
        adl_git::run(&mut command, input.as_bytes()).is_ok()
    }

    fn manifests_above(&self, ecosystem: &Ecosystem, path: &str) -> Vec<Arc<Manifest>> {
        folders_above(path).filter_map(|folder| self.manifest_in(ecosystem, folder)).collect()
    }

    fn all_manifests(&self, ecosystem: &Ecosystem) -> &[Arc<Manifest>] {
        self.caches[ecosystem.name].all_manifests.get_or_init(|| {
            let holds_one = |names: &[String]| names.iter().any(|name| ecosystem.is_manifest(name));
            let holders = self.listing().names.iter().filter(|(_, names)| holds_one(names));
            holders.filter_map(|(folder, _)| self.manifest_in(ecosystem, folder)).collect()
        })
    }

    fn adds_dependency(&self, ecosystem: &Ecosystem) -> bool {
        let is_manifest = |change: &&ChangedFile| ecosystem.is_manifest(name_of(change.path));
        self.changes.iter().filter(is_manifest).any(|change| {
            let Ok((old, new)) = &change.contents else { return true };
            let declared = |bytes| ecosystem.dependencies_in(change.path, bytes);
            !declared(new).is_subset(&declared(old))
        })
    }

    fn declared_namespaces(&self) -> Vec<&str> {
        let outlines = self.changes.iter().filter_map(ChangedFile::parsed);
        outlines.flat_map(|(_, new)| &new.namespaces).map(String::as_str).collect()
    }

    fn imported(&self, resolver: &Resolver) -> &BTreeSet<String> {
        self.caches[resolver.ecosystem.name].imported.get_or_init(|| {
            let patched =
                self.changes.iter().filter(|it| resolver.ecosystem.has_source(it.old_path()));
            let imports = patched.filter_map(ChangedFile::parsed).flat_map(|(old, _)| &old.imports);
            let mut modules = self.or_note_failure(self.search_unpatched(resolver));
            modules.extend(imports.map(|import| import.module.clone()));
            modules
        })
    }
}

impl Files for Snapshot<'_> {
    fn names_in(&self, folder: &str) -> Vec<String> {
        self.listing().names.get(folder).cloned().unwrap_or_default()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        match self.listing().files.get(path)? {
            Content::Blob(id) => {
                Some(self.or_note_failure(self.objects.lock().ok()?.read(id))?.bytes)
            }
            Content::Patched(index) => {
                self.changes[*index].contents.as_ref().ok().map(|(_, new)| new.clone())
            }
            Content::Unknown => None,
        }
    }
}
