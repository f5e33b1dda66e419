//! A change split in two: the code, and the files that judge it.

use std::collections::BTreeSet;

use adl_ecosystems::{Class, Classifier, check_config_kind, is_code, subject_of};
use adl_git::{Replacement, Repo, Tree, TreeEntry};
use adl_text::paths::stem_of;
use anyhow::Result;

use crate::inline::SourceFile;
use crate::runners::{Pick, TestResult};
use crate::scripts;
use crate::test_file::{Case, Contents, Role, TestFile};

/// With more, trying them first would no longer be quick.
const MOST_NEAR_FILES: usize = 8;

pub(crate) struct Change<'a> {
    repo: &'a Repo,
    classes: &'a Classifier,
    pub before: String,
    pub after: String,
    pub files: Vec<TestFile>,
    sources: Vec<String>,
    old_tests: Vec<Replacement>,
    new_tests: Vec<Replacement>,
}

impl<'a> Change<'a> {
    pub fn between(
        repo: &'a Repo,
        classes: &'a Classifier,
        commands: &[&str],
        [before, after]: [&str; 2],
    ) -> Result<Self> {
        let (mut old, mut new) = (Tree::open(repo, before)?, Tree::open(repo, after)?);
        let scripts = scripts::started_by(commands, &mut old)?;
        let mut change = Self {
            repo,
            classes,
            before: before.into(),
            after: after.into(),
            files: Vec::new(),
            sources: Vec::new(),
            old_tests: Vec::new(),
            new_tests: Vec::new(),
        };
        for path in repo.changed_paths(before, after)? {
            let role = match classes.classify_as_written(&path) {
                _ if check_config_kind(&path).is_some() => Role::Config,
                Class::Test => Role::Tests,
                _ if scripts.contains(&path) => Role::Config,
                Class::Src => Role::Source,
                _ => continue,
            };
            let sides = [Side::read(&mut old, &path)?, Side::read(&mut new, &path)?];
            match role {
                Role::Source => change.add_source(path, sides)?,
                _ => change.add_whole(path, role, sides),
            }
        }
        Ok(change)
    }

    fn add_whole(&mut self, path: String, role: Role, [old, new]: [Option<Side>; 2]) {
        let file =
            |side: &Option<Side>| side.as_ref().map(|it| (it.entry.mode, it.entry.id.clone()));
        self.old_tests.push((path.clone(), file(&old)));
        self.new_tests.push((path.clone(), file(&new)));
        let contents = |side: Side| Contents::of(&side.text, &side.outline, |_| true);
        self.files.push(TestFile { path, role, old: old.map(contents), new: new.map(contents) });
    }

    fn add_source(&mut self, path: String, [old, new]: [Option<Side>; 2]) -> Result<()> {
        let (old_source, new_source) = (Side::source(&old), Side::source(&new));
        let contents = |side: &Option<Side>, source: &SourceFile| {
            side.as_ref().map(|it| Contents::of(&it.text, &it.outline, |at| source.is_test(at)))
        };
        let file = TestFile {
            old: contents(&old, &old_source),
            new: contents(&new, &new_source),
            path: path.clone(),
            role: Role::Source,
        };
        let none = Contents::default();
        if file.old.as_ref().unwrap_or(&none) == file.new.as_ref().unwrap_or(&none) {
            self.sources.push(path);
            return Ok(());
        }
        self.files.push(file);
        let with_old_tests = new_source.with_tests_of(&old_source);
        if old.as_ref().is_none_or(|old| old.text != with_old_tests) {
            self.sources.push(path.clone());
        }
        let stored = |side: &Side, text: String| -> Result<Replacement> {
            Ok((path.clone(), Some((side.entry.mode, self.repo.store(text.as_bytes())?))))
        };
        let with_new_tests = old_source.with_tests_of(&new_source);
        self.old_tests.extend(new.as_ref().map(|new| stored(new, with_old_tests)).transpose()?);
        self.new_tests.extend(old.as_ref().map(|old| stored(old, with_new_tests)).transpose()?);
        Ok(())
    }

    /// A commit of the new code with the old tests and check configuration, if that is another.
    pub fn with_old_tests(&self) -> Result<Option<String>> {
        self.mixed(&self.after, &self.old_tests)
    }

    /// A commit of the old code with the new tests, if both have changed.
    pub fn with_old_code(&self) -> Result<Option<String>> {
        let has_tests = self.files.iter().any(|file| file.role != Role::Config);
        match has_tests && !self.sources.is_empty() {
            true => self.mixed(&self.before, &self.new_tests),
            false => Ok(None),
        }
    }

    fn mixed(&self, commit: &str, files: &[Replacement]) -> Result<Option<String>> {
        if files.is_empty() {
            return Ok(None);
        }
        let own = self.repo.text(["rev-parse", &format!("{commit}^{{tree}}")])?;
        let tree = self.repo.tree_with(&own, files)?;
        let message = "Try one version's tests on the other's code\n";
        (tree != own).then(|| self.repo.commit_tree(&tree, &[commit], message)).transpose()
    }

    /// Those cannot be tried on the old code, which lacks their file.
    pub fn has_tests_in_new_source(&self) -> bool {
        self.files.iter().any(|file| file.role == Role::Source && file.old.is_none())
    }

    pub fn file(&self, path: Option<&str>) -> Option<&TestFile> {
        self.files.iter().find(|file| Some(&*file.path) == path)
    }

    /// Whether the change adds or edits this test.
    pub fn writes(&self, test: &TestResult) -> bool {
        let is_named = |case: &Case| case.name == test.case;
        self.file(test.file.as_deref())
            .is_some_and(|file| file.old.is_none() || file.written_cases().any(is_named))
    }

    /// The tests that the change may have made different. `None` if that can be any.
    pub fn own_tests(&self) -> Result<Option<Vec<Pick>>> {
        if self.files.iter().any(TestFile::is_shared) {
            return Ok(None);
        }
        let mut picks = Vec::new();
        for file in &self.files {
            let pick = |case| Pick { file: file.path.clone(), case };
            if file.only_adds_cases() {
                picks.extend(file.written_cases().map(|case| pick(Some(case.name.clone()))));
                continue;
            }
            picks.push(pick(None));
            if file.role == Role::Tests && file.old.is_some() && file.changes_rest() {
                picks.extend(self.tests_that_name(stem_of(&file.path))?);
            }
        }
        Ok(Some(picks))
    }

    /// The test files that are named after the changed source.
    pub fn near_tests(&self) -> Result<Vec<Pick>> {
        let subjects: BTreeSet<String> = self.sources.iter().map(|it| subject_of(it)).collect();
        let paths = self.repo.tree(&self.after)?.into_iter().map(|entry| entry.path.to_string());
        let is_near = |path: &String| subjects.contains(&subject_of(path)) && self.is_test(path);
        let near: Vec<Pick> = paths.filter(is_near).map(whole_file).collect();
        Ok(if near.len() <= MOST_NEAR_FILES { near } else { Vec::new() })
    }

    fn tests_that_name(&self, word: &str) -> Result<Vec<Pick>> {
        let found = self.repo.ask(["grep", "-lzwF", "-e", word, &self.after, "--"])?;
        let found = found.unwrap_or_default();
        let paths = found.split('\0').filter_map(|hit| Some(hit.split_once(':')?.1.to_owned()));
        Ok(paths.filter(|path| self.is_test(path)).map(whole_file).collect())
    }

    fn is_test(&self, path: &str) -> bool {
        is_code(path) && self.classes.classify_as_written(path) == Class::Test
    }
}

fn whole_file(file: String) -> Pick {
    Pick { file, case: None }
}

/// One version of a file.
struct Side {
    entry: TreeEntry,
    text: String,
    outline: adl_syntax::Outline,
}

impl Side {
    fn read(tree: &mut Tree, path: &str) -> Result<Option<Self>> {
        let Some(entry) = tree.entry(path)?.filter(|entry| !entry.is_folder()) else {
            return Ok(None);
        };
        let bytes = tree.regular_file(path)?.unwrap_or_default();
        let is_hidden = adl_secrets::is_credential_file(path, &bytes);
        let text = if is_hidden { String::new() } else { String::from_utf8_lossy(&bytes).into() };
        let outline = adl_syntax::outline(path, text.as_bytes()).unwrap_or_default();
        Ok(Some(Self { entry, text, outline }))
    }

    fn source(side: &Option<Self>) -> SourceFile<'_> {
        match side {
            Some(side) => SourceFile::of(&side.text, &side.outline),
            None => SourceFile::of("", &adl_syntax::Outline::default()),
        }
    }
}
