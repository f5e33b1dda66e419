//! The folder that holds the hooks, and the records that they leave.
//!
//! Its path is the same in every run, since build caches notice a changed `PATH`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use adl_exec::Scratch;
use anyhow::Result;
use serde::Serialize;

use super::results::Wanted;

const NAME: &str = "adl-tests";
/// A larger record counts as unreadable, and so its run as unfinished.
const LARGEST_RECORD: u64 = 256 << 20;

#[derive(Clone, Serialize)]
pub(super) struct Folder<'a> {
    #[serde(skip)]
    dir: PathBuf,
    /// Whose records these are.
    #[serde(skip)]
    runner: &'a str,
    root: PathBuf,
    #[serde(flatten)]
    pub wanted: Wanted<'a>,
}

impl<'a> Folder<'a> {
    /// Nothing of an earlier run stays.
    pub fn new(scratch: &Scratch, wanted: Wanted<'a>) -> Result<Self> {
        let dir = scratch.temp().canonicalize()?.join(NAME);
        match fs::symlink_metadata(&dir) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&dir)?,
            Ok(_) => fs::remove_file(&dir)?,
            Err(_) => {}
        }
        fs::create_dir_all(dir.join("bin"))?;
        let folder = Self { dir, runner: "", root: scratch.dir().canonicalize()?, wanted };
        folder.write("wanted.json", &serde_json::to_string(&folder)?)?;
        folder.write("wrapper.sh", include_str!("hooks/wrapper.sh"))?;
        folder.write("rearm.sh", include_str!("hooks/rearm.sh"))?;
        Ok(folder)
    }

    /// Makes the place for a runner's records.
    pub fn of(&self, runner: &'a str) -> Result<Self> {
        let folder = self.named(runner);
        fs::create_dir_all(folder.records_dir())?;
        Ok(folder)
    }

    pub fn named(&self, runner: &'a str) -> Self {
        Self { runner, ..self.clone() }
    }

    /// The clone.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn write(&self, name: &str, content: &str) -> Result<()> {
        let path = self.dir.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.dir))?;
        fs::write(&path, content)?;
        Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
    }

    /// The command, after the lines that switch the hooks on. Its own line numbers stay.
    pub fn armed(&self, lines: &str, command: &str) -> Result<String> {
        let start = include_str!("hooks/arm.sh");
        let dir = quoted(&self.dir.to_string_lossy());
        self.write("arm.sh", &format!("export ADL_TESTS={dir}\n{start}{lines}unset -f wrap\n"))?;
        Ok(format!(". \"$TMPDIR\"/{NAME}/arm.sh; {command}"))
    }

    /// What each start of this runner left.
    pub fn records(&self) -> Vec<PathBuf> {
        entries(&self.records_dir())
    }

    /// An absolute path as the repository names it, if it is in the clone.
    pub fn relative(&self, path: impl AsRef<Path>) -> Option<String> {
        let mut plain = PathBuf::new();
        for part in path.as_ref().components() {
            match part {
                Component::ParentDir => drop(plain.pop()),
                part => plain.push(part),
            }
        }
        Some(plain.strip_prefix(&self.root).ok()?.to_str()?.to_owned())
    }

    fn records_dir(&self) -> PathBuf {
        self.dir.join("records").join(self.runner)
    }
}

/// In order, and none behind a link.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = is_direct(folder).then(|| fs::read_dir(folder).ok()).flatten();
    let mut paths: Vec<PathBuf> =
        listed.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The text of a regular file that the command may have written. No link is followed.
pub(super) fn read(path: &Path) -> Option<String> {
    let found = fs::symlink_metadata(path).ok()?;
    let is_fit = found.is_file() && found.len() <= LARGEST_RECORD && is_direct(path);
    Some(adl_text::decode_lossy(&is_fit.then(|| fs::read(path).ok())??).into_owned())
}

fn is_direct(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

/// As one word for bash.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
