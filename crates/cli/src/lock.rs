//! Keeps other `adl` processes off an item until the command ends.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub struct Locks {
    folder: PathBuf,
    held: RefCell<BTreeMap<u64, File>>,
}

impl Locks {
    pub fn under(state_dir: &Path) -> Self {
        Self { folder: state_dir.join("locks"), held: RefCell::default() }
    }

    /// Returns an empty file that holds the lock for as long as any process has it open.
    pub fn take(&self, item: u64) -> Result<File> {
        Ok(match self.held.borrow_mut().entry(item) {
            Entry::Occupied(held) => held.get().try_clone()?,
            Entry::Vacant(free) => free.insert(self.lock(item)?).try_clone()?,
        })
    }

    fn lock(&self, item: u64) -> Result<File> {
        let path = self.folder.join(format!("item-{item}"));
        let file = fs::create_dir_all(&self.folder)
            .and_then(|()| File::options().read(true).append(true).create(true).open(path))
            .with_context(|| format!("cannot write in {}", self.folder.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => bail!(
                "another adl is working on #{item}\n  help: wait for it, or end it with Ctrl-C"
            ),
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock the item"),
        }
    }
}
