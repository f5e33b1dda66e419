//! Reads and appends records, wherever they are kept.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;

use adl_dossier::ForgeKind;
use adl_git::Repo;
use anyhow::Result;

use crate::branch::Branch;
use crate::lines::{FILE_NAME, Visit};
use crate::{FORMAT, Record, file};

/// How many lines back a rerun looks for the record that it replaces.
const RERUN_LOOKBACK: usize = 10_000;

pub struct Journal(Place);

enum Place {
    File(PathBuf),
    Branch(Branch),
}

#[derive(Default)]
pub struct Loaded {
    /// Oldest first, without those that a later one replaces.
    pub records: Vec<Record>,
    /// Lines that are damaged, or in a newer format.
    pub unreadable: usize,
}

impl Journal {
    /// The metrics branch when the forge is GitHub, else the file in the state directory.
    pub fn of(repo: &Repo, flag: Option<ForgeKind>) -> Result<Self> {
        match adl_host::chosen_forge(flag)? {
            ForgeKind::Github => Branch::of(repo).map(|branch| Self(Place::Branch(branch))),
            ForgeKind::Local => Ok(Self::in_file(repo.state_dir()?.join(FILE_NAME))),
        }
    }

    pub fn in_file(path: PathBuf) -> Self {
        Self(Place::File(path))
    }

    pub fn all(&self) -> Result<Loaded> {
        self.newest_while(|_| true)
    }

    /// Reads back from the newest record for as long as `wanted` says, and no further.
    pub fn newest_while(&self, mut wanted: impl FnMut(&Record) -> bool) -> Result<Loaded> {
        let (mut loaded, mut seen) = (Loaded::default(), HashSet::new());
        let visit: Visit = &mut |line| {
            match parse(line) {
                Some(record) if !wanted(&record) => return ControlFlow::Break(()),
                Some(record) if seen.insert(record.id.clone()) => loaded.records.push(record),
                Some(_) => {}
                None => loaded.unreadable += 1,
            }
            ControlFlow::Continue(())
        };
        match &self.0 {
            Place::File(path) => file::read(path, visit)?,
            Place::Branch(branch) => branch.read(visit)?,
        }
        loaded.records.reverse();
        Ok(loaded)
    }

    /// Appends the record unless it is there already, and says whether it did.
    pub fn append(&self, record: &Record) -> Result<bool> {
        let next_line = |read: &mut dyn FnMut(Visit) -> Result<()>| {
            let Some(record) = replacing(previous(record, read)?, record.clone()) else {
                return Ok(None);
            };
            Ok(Some(serde_json::to_string(&record)? + "\n"))
        };
        match &self.0 {
            Place::File(path) => file::append(path, &next_line),
            Place::Branch(branch) => branch.append(&next_line),
        }
    }
}

fn parse(line: &[u8]) -> Option<Record> {
    let line = adl_text::without_bom(std::str::from_utf8(line).ok()?);
    serde_json::from_str(line).ok().filter(|record: &Record| record.format <= FORMAT)
}

fn previous(record: &Record, read: &mut dyn FnMut(Visit) -> Result<()>) -> Result<Option<Record>> {
    let id = serde_json::to_string(&record.id)?;
    let id = bstr::Finder::new(&id);
    let mut left = if record.closed.is_some() { usize::MAX } else { RERUN_LOOKBACK };
    let mut found = None;
    read(&mut |line| {
        left -= 1;
        found = id.find(line).and_then(|_| parse(line)).filter(|old| old.id == record.id);
        if found.is_some() || left == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(found)
}

/// What to write over `old`: nothing if it says the same. Tokens that `old` spent stay counted.
fn replacing(old: Option<Record>, mut new: Record) -> Option<Record> {
    let Some(old) = old else { return Some(new) };
    if let (Some(old), Some(new)) = (&old.run, &mut new.run) {
        new.earlier = if old.started_at == new.started_at { old.earlier } else { old.spend() };
    }
    (old.run != new.run || old.closed != new.closed).then_some(new)
}
