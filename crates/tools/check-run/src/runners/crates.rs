//! What `cargo test` and nextest share: a workspace's targets, and the file that holds a test.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use adl_text::paths::{folder_of, name_of, stem_of};
use regex::Regex;
use serde::Deserialize;

use super::folder::Folder;
use super::record::Record;
use super::results::{Outcome, TestResult};

static MODULE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"(?:#\[path\s*=\s*"([^"]+)"\]\s*(?:#\[.*\]\s*)*(?:pub\S*\s+)?)?\bmod\s+(?:r#)?(\w+)\s*;"#;
    Regex::new(pattern).expect("a pattern")
});
static FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bfn\s+(?:r#)?(\w+)").expect("a pattern"));
static MACRO: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[\w:]+!|^macro_rules").expect("a pattern"));
static UNCOMPILED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^error: could not compile `(.+?)`(?: \((\w+)(?: "(.+?)")?)?"#)
        .expect("a pattern")
});

#[derive(Default, Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_root: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub name: String,
    pub src_path: PathBuf,
    pub doctest: bool,
    kind: Vec<String>,
}

/// What a source file declares.
#[derive(Default)]
struct Source {
    /// Those in files of their own, each with its `#[path]`.
    modules: HashMap<String, Option<String>>,
    functions: BTreeSet<String>,
    text: String,
}

pub(super) struct Workspace<'a> {
    folder: &'a Folder<'a>,
    metadata: Metadata,
    sources: RefCell<HashMap<PathBuf, Rc<Source>>>,
}

/// Parts of names that together match every wanted test. `None` if these cannot be told.
pub(super) fn filters(folder: &Folder) -> Option<BTreeSet<String>> {
    let mut filters = BTreeSet::new();
    for pick in folder.wanted.only.iter().filter(|pick| pick.file.ends_with(".rs")) {
        if let Some(case) = pick.case.as_ref().filter(|case| !case.is_empty()) {
            filters.insert(case.clone());
            continue;
        }
        let source = folder.source(&pick.file);
        // A macro makes tests whose names the source does not show.
        if MACRO.is_match(&source) {
            return None;
        }
        filters.extend(folder.cases_in(&pick.file));
        let module = match stem_of(&pick.file) {
            "mod" => name_of(folder_of(&pick.file)),
            stem => stem,
        };
        filters.insert(format!("{module}::"));
        // A documentation test is named by its file.
        filters.extend(source.contains("```").then(|| name_of(&pick.file).to_owned()));
    }
    if filters.is_empty() {
        filters.insert("no_test_is_wanted".into());
    }
    let is_plain =
        |filter: &String| filter.chars().all(|c| c.is_alphanumeric() || "_:.".contains(c));
    (!folder.wanted.only.is_empty() && filters.iter().all(is_plain)).then_some(filters)
}

impl<'a> Workspace<'a> {
    pub fn of(folder: &'a Folder, record: &Record) -> Self {
        let metadata = serde_json::from_str(&record.text("metadata"));
        let unknown = |_| Metadata { workspace_root: record.folder(), ..Metadata::default() };
        Self { folder, metadata: metadata.unwrap_or_else(unknown), sources: RefCell::default() }
    }

    pub fn root(&self) -> &Path {
        &self.metadata.workspace_root
    }

    /// Each target, with the name of its package.
    pub fn targets(&self) -> impl Iterator<Item = (&str, &Target)> {
        let packages = self.metadata.packages.iter();
        packages.flat_map(|package| package.targets.iter().map(|target| (&*package.name, target)))
    }

    /// Whether the test's function is written in the file that its name leads to.
    pub fn declares(&self, root: &Path, name: &str) -> bool {
        let (file, path) = self.place(root, name);
        let source = self.source(&file);
        path.iter().any(|part| source.functions.contains(*part))
    }

    /// `root` is the target's first file, and `name` the test's path from there.
    pub fn result(&self, root: &Path, name: &str, outcome: Outcome) -> TestResult {
        let (file, path) = self.place(root, name);
        let source = self.source(&file);
        // A table's rows are tests in a module that has the function's name.
        let function = path.iter().rev().find(|part| source.functions.contains(**part));
        let case = function.or(path.last()).unwrap_or(&name);
        TestResult::new(self.folder.relative(&file), &path.join("::"), case, outcome)
    }

    /// Whether a line of the manifest gives some target a harness of the project's own.
    pub fn has_own_harness(&self, manifest: &Path) -> bool {
        let text = &self.source(manifest).text;
        text.lines().any(|line| line.replace(' ', "").starts_with("harness=false"))
    }

    /// One entry for each target that the log says did not compile.
    pub fn uncompiled(&self, log: &str) -> Vec<TestResult> {
        let errors = log.split("\n\n").filter_map(|block| {
            let start = block.find("\nerror").map_or(0, |at| at + 1);
            let error = if block.starts_with("error") { block } else { &block[start..] };
            (error.starts_with("error") && !error.starts_with("error: could not compile"))
                .then_some(error)
        });
        let message = errors.collect::<Vec<_>>().join("\n\n");
        let mut entries: Vec<TestResult> = Vec::new();
        for found in UNCOMPILED.captures_iter(log) {
            let is_it = |(package, target): &(&str, &Target)| match found.get(2).zip(found.get(3)) {
                _ if *package != &found[1] => false,
                Some((kind, name)) => {
                    target.name == name.as_str() && target.kind.iter().any(|it| it == kind.as_str())
                }
                None => target.kind.iter().any(|it| it.ends_with("lib") || it == "proc-macro"),
            };
            let file =
                self.targets().find(is_it).and_then(|(_, it)| self.folder.relative(&it.src_path));
            let title = if file.is_some() { "" } else { &found[1] };
            let entry = TestResult::new(file, title, "", Outcome::Unloaded).saying(&message);
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
        entries
    }

    /// Follows `mod` lines. Gives the last file, and the part of the name that lies within it.
    fn place<'n>(&self, root: &Path, name: &'n str) -> (PathBuf, Vec<&'n str>) {
        let parts: Vec<&str> = name.split("::").collect();
        let above = |file: &Path| file.parent().unwrap_or(file).to_owned();
        let (mut file, mut below, mut start) = (root.to_owned(), above(root), 0);
        for (index, part) in parts[..parts.len() - 1].iter().enumerate() {
            let part = part.trim_start_matches("r#");
            below.push(part);
            match self.source(&file).modules.get(part) {
                None => continue,
                Some(Some(path)) => {
                    file = above(&file).join(path);
                    below = above(&file);
                }
                Some(None) if below.join("mod.rs").is_file() => file = below.join("mod.rs"),
                Some(None) if below.with_extension("rs").is_file() => {
                    file = below.with_extension("rs")
                }
                Some(None) => continue,
            }
            start = index + 1;
        }
        (file, parts[start..].to_vec())
    }

    fn source(&self, path: &Path) -> Rc<Source> {
        let read = || {
            let text =
                self.folder.relative(path).map(|it| self.folder.source(&it)).unwrap_or_default();
            let module = |it: regex::Captures| {
                (it[2].to_owned(), it.get(1).map(|path| path.as_str().to_owned()))
            };
            let modules = MODULE.captures_iter(&text).map(module).collect();
            let functions = FUNCTION.captures_iter(&text).map(|it| it[1].to_owned()).collect();
            Rc::new(Source { modules, functions, text })
        };
        self.sources.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }
}
