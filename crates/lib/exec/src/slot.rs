//! Where the clones live, and who is using which.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use adl_host::variable;
use adl_text::digest;
use anyhow::{Context, Result, ensure};

/// Holds the path of the repository that a folder of clones belongs to.
const OWNER: &str = "repository";

pub(crate) struct Slot {
    pub dir: PathBuf,
    _lock: File,
}

impl Slot {
    /// The folder of all clones, other repositories' too.
    pub fn root(&self) -> Option<&Path> {
        self.dir.ancestors().nth(2)
    }

    pub fn take(git_dir: &Path, purpose: &str) -> Result<Self> {
        let (root, owner) = (root()?, git_dir.as_os_str().as_bytes());
        let clones = root.join(digest([owner]));
        if !clones.join(OWNER).exists() {
            remove_orphans(&root);
            let help = || format!("cannot make {}; set ADL_CLONE_DIR", clones.display());
            DirBuilder::new().recursive(true).mode(0o700).create(&clones).with_context(help)?;
            fs::write(clones.join(OWNER), owner)?;
        }
        let mut number = 1;
        loop {
            let dir = clones.join(format!("{purpose}-{number}"));
            fs::create_dir_all(&dir)?;
            let lock = File::create(dir.join("lock"))?;
            match lock.try_lock() {
                Ok(()) => return Ok(Self { dir: dir.canonicalize()?, _lock: lock }),
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => {
                    return Err(error).with_context(|| format!("cannot lock {}", dir.display()));
                }
            }
        }
    }
}

/// Outside the repository: below it, Node would resolve imports in the user's `node_modules`.
/// Not in `~/.cache`: test runners and static file servers pass over a path with a hidden folder.
fn root() -> Result<PathBuf> {
    let root = match variable("ADL_CLONE_DIR") {
        Some(chosen) => PathBuf::from(chosen),
        None => Path::new(&variable("HOME").unwrap_or_default()).join("adl-clones"),
    };
    ensure!(root.is_absolute(), "set ADL_CLONE_DIR to an absolute path, under which checks run");
    Ok(root)
}

/// The clones of repositories that are gone. One that cannot be removed only takes up room.
fn remove_orphans(root: &Path) {
    for clones in fs::read_dir(root).into_iter().flatten().flatten() {
        let owner = fs::read(clones.path().join(OWNER)).unwrap_or_default();
        // The user may have chosen a folder that holds other things too.
        let is_ours = clones.file_name() == *digest([&owner]);
        if is_ours && matches!(fs::exists(OsStr::from_bytes(&owner)), Ok(false)) {
            let _ = crate::files::remove(&clones.path());
        }
    }
}
