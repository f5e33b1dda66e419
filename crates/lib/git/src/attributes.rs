//! What `.gitattributes` says of how a file is stored, and so whether it may be shown.

use std::collections::HashMap;

use adl_diff::Hidden;
use anyhow::Result;

use crate::{Repo, is_outside_repository, output, process, run};

/// Set, it says that a file may be shown whatever its name or filter. Unset, that it holds credentials.
pub const SHOW: &str = "adl-show";
/// Filters that are known to store readable text. Any other may store a pointer or ciphertext.
const TIDYING_FILTERS: [&str; 4] = ["nbstripout", "nb-clean", "nbwipers", "strip-notebook-output"];
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
const USAGE_ERROR: i32 = 129;

#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub filter: Option<String>,
    pub(crate) show: Option<bool>,
    pub(crate) line_ends: LineEnds,
    pub(crate) has_ident: bool,
    pub(crate) encoding: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LineEnds {
    #[default]
    Kept,
    /// `text=auto`, which spares a file that is stored with CRLF already.
    Auto,
    Converted,
}

impl Attributes {
    /// Why this file is never shown or edited as text, if it is not. Every tool asks here.
    pub fn hides(&self, path: &str, content: &[u8]) -> Option<Hidden> {
        match self.show {
            Some(false) => Some(Hidden::Credentials),
            None if adl_secrets::is_credential_file(path, content) => Some(Hidden::Credentials),
            None if self.has_opaque_filter() => Some(Hidden::Filtered),
            _ => content.starts_with(LFS_POINTER).then_some(Hidden::Filtered),
        }
    }

    fn has_opaque_filter(&self) -> bool {
        self.filter.as_deref().is_some_and(|name| !TIDYING_FILTERS.contains(&name))
    }

    fn set(&mut self, name: &str, value: &str) {
        let named = || (!matches!(value, "set" | "unset")).then(|| value.to_owned());
        match (name, value) {
            ("filter", _) => self.filter = named(),
            ("working-tree-encoding", _) => self.encoding = named(),
            (SHOW, _) => self.show = Some(!matches!(value, "unset" | "false")),
            ("ident", "set") => self.has_ident = true,
            ("text", "auto") => self.line_ends = LineEnds::Auto,
            // Git has the last word on `-text` beside `eol`, when the file is stored.
            ("text" | "crlf", "set" | "input") => self.line_ends = LineEnds::Converted,
            ("eol", _) if self.line_ends == LineEnds::Kept => self.line_ends = LineEnds::Converted,
            _ => {}
        }
    }
}

/// The attributes of some paths, which start at the root. One that is not listed has none.
#[derive(Default)]
pub struct AttributesByPath {
    listed: HashMap<String, Attributes>,
    none: Attributes,
}

impl AttributesByPath {
    pub fn of(&self, path: &str) -> &Attributes {
        self.listed.get(path).unwrap_or(&self.none)
    }

    /// Also hides whatever `other` does.
    pub(crate) fn tighten(&mut self, other: &Self) {
        for path in other.listed.keys() {
            self.listed.entry(path.clone()).or_default();
        }
        for (path, own) in &mut self.listed {
            let other = other.of(path);
            own.show = match (own.show, other.show) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (own, other) => own.and(other),
            };
            if other.has_opaque_filter() && own.show != Some(true) {
                own.filter.clone_from(&other.filter);
            }
        }
    }
}

impl Repo {
    /// As the first of these commits or trees gives them. Whatever another hides is hidden too, so
    /// that a branch cannot show what its base hides. With none, as the work tree gives them.
    pub fn attributes<'p>(
        &self,
        commits: &[&str],
        paths: impl IntoIterator<Item = &'p str> + Clone,
    ) -> Result<AttributesByPath> {
        let first = commits.first().copied();
        let mut found = self.attributes_in(first, paths.clone())?;
        for commit in commits.iter().filter(|commit| Some(**commit) != first && !commit.is_empty())
        {
            found.tighten(&self.attributes_in(Some(commit), paths.clone())?);
        }
        Ok(found)
    }

    fn attributes_in<'p>(
        &self,
        commit: Option<&str>,
        paths: impl IntoIterator<Item = &'p str>,
    ) -> Result<AttributesByPath> {
        // Git would die on a path that leaves the repository.
        let is_inside = |path: &&str| {
            !path.contains('\0') && !path.split('/').any(|name| matches!(name, "" | ".."))
        };
        let paths: String =
            paths.into_iter().filter(is_inside).flat_map(|path| [path, "\0"]).collect();
        let mut found = AttributesByPath::default();
        if paths.is_empty() {
            return Ok(found);
        }
        let listing = match self.check_attr(commit, &paths) {
            Err(error) if is_outside_repository(&error) => return Ok(found),
            listing => listing?,
        };
        let listing = String::from_utf8_lossy(&listing);
        let fields: Vec<&str> = listing.split('\0').collect();
        for [path, name, value] in fields.as_chunks().0 {
            found.listed.entry((*path).to_owned()).or_default().set(name, value);
        }
        Ok(found)
    }

    fn check_attr(&self, commit: Option<&str>, paths: &str) -> Result<Vec<u8>> {
        let args = ["check-attr", "--all", "--stdin", "-z"];
        let Some(commit) = commit else {
            return run(&mut self.at_top().command(args), paths.as_bytes());
        };
        // Git takes paths to start at the root once this folder counts as the root. It reads no file here.
        let git = || {
            let mut git = self.command(args);
            git.env("GIT_WORK_TREE", ".");
            git
        };
        let mut in_commit = git();
        let said = output(in_commit.arg(format!("--source={commit}")), paths.as_bytes())?;
        if said.status.code() != Some(USAGE_ERROR) {
            return process::stdout(&in_commit, said);
        }
        // Before 2.40, git reads a commit's attributes only from an index.
        let folder = tempfile::tempdir()?;
        let index = [("GIT_INDEX_FILE", folder.path().join("index"))];
        let read = ["-c", "core.splitIndex=false", "read-tree", "--end-of-options", commit];
        run(self.command(read).envs(index.clone()), &[])?;
        run(git().arg("--cached").envs(index), paths.as_bytes())
    }

    /// The same repository, where git takes paths to start at its root.
    pub(crate) fn at_top(&self) -> Self {
        Self { dir: self.top_level().unwrap_or_else(|_| self.dir.clone()), ..self.clone() }
    }
}
