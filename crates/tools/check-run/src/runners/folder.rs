//! The folder that holds the hooks, and the records that they leave.
//!
//! Its path is the same in every run, since build caches notice a changed `PATH`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use adl_exec::{Home, Scratch};
use anyhow::Result;
use serde::Serialize;

use super::files;
use super::results::Wanted;

const NAME: &str = "adl-tests";

#[derive(Clone, Serialize)]
pub(super) struct Folder<'a> {
    #[serde(skip)]
    dir: PathBuf,
    /// Whose records these are.
    #[serde(skip)]
    runner: &'a str,
    #[serde(skip)]
    home: &'a Home,
    root: PathBuf,
    #[serde(flatten)]
    pub wanted: Wanted<'a>,
}

impl<'a> Folder<'a> {
    /// Nothing of an earlier run stays.
    pub fn new(scratch: &'a Scratch, wanted: Wanted<'a>) -> Result<Self> {
        let dir = scratch.temp().canonicalize()?.join(NAME);
        match fs::symlink_metadata(&dir) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&dir)?,
            Ok(_) => fs::remove_file(&dir)?,
            Err(_) => {}
        }
        fs::create_dir_all(dir.join("bin"))?;
        let root = scratch.dir().canonicalize()?;
        let folder = Self { dir, runner: "", home: scratch.home(), root, wanted };
        folder.write("root", &folder.root.to_string_lossy())?;
        if wanted.keep_going {
            folder.write("keep-going", "")?;
        }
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

    pub fn write(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.dir.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.dir))?;
        fs::write(&path, content)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
        Ok(path)
    }

    /// Gives the line of bash that puts this script in front of the program.
    pub fn wrap(&self, program: &str, script: &str) -> Result<String> {
        self.write(&format!("{program}.sh"), script)?;
        Ok(format!("wrap {program}.sh {program}\n"))
    }

    /// Starts a file of the private home with this text, and keeps what `setup` wrote there.
    pub fn prepend_in_home(&self, name: &str, text: &str) -> Result<()> {
        let old = self.home.read(name.as_ref()).unwrap_or_default();
        match old.starts_with(text.as_bytes()) {
            true => Ok(()),
            false => self.home.write(name.as_ref(), &[text.as_bytes(), b"\n", &old].concat()),
        }
    }

    /// Every file in the clone, as the repository names it.
    pub fn files(&self) -> impl Iterator<Item = String> {
        files::below(&self.root).into_iter().filter_map(|path| self.relative(path))
    }

    /// The text of a file in the clone. It is empty if it cannot be read.
    pub fn source(&self, file: &str) -> String {
        files::read(&self.root.join(file)).unwrap_or_default()
    }

    /// The names of the tests that a file in the clone declares.
    pub fn cases_in(&self, file: &str) -> Vec<String> {
        let outline = adl_syntax::outline(file, self.source(file).as_bytes()).unwrap_or_default();
        outline.tests.into_iter().map(|test| test.name).collect()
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
        files::entries(&self.records_dir())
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

/// As one word for bash.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
