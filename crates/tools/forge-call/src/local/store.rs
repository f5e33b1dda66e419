//! One JSON file for each item. Writers take a lock; readers need none, as files are replaced whole.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use adl_dossier::{Comment, Item, Timestamp};
use anyhow::{Context, Result, bail, ensure};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u32,
    updated_at: Timestamp,
    pub item: Item,
    /// The branch's last known commit, which tells after its deletion whether it was merged.
    pub head: Option<String>,
    pub comments: Vec<Comment>,
}

impl Record {
    pub fn new(mut item: Item) -> Self {
        item.created_at = now();
        Self { format: FORMAT, updated_at: item.created_at, item, head: None, comments: Vec::new() }
    }

    /// A time later than every other in this record, whatever the clock does.
    pub fn tick(&mut self) -> Timestamp {
        let next = self.updated_at.checked_add(SignedDuration::from_micros(1));
        self.updated_at = now().max(next.unwrap_or(self.updated_at));
        self.updated_at
    }
}

fn now() -> Timestamp {
    let now = adl_host::now();
    Timestamp::from_microsecond(now.as_microsecond()).unwrap_or(now)
}

pub struct Store {
    folder: PathBuf,
    lock: Option<File>,
}

impl Store {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder, lock: None }
    }

    /// Holds other writers off until this process ends.
    pub fn lock(&mut self) -> Result<()> {
        if self.lock.is_none() {
            let lock = fs::create_dir_all(&self.folder)
                .and_then(|()| File::create(self.folder.join("lock")))
                .and_then(|file| file.lock().map(|()| file));
            self.lock =
                Some(lock.with_context(|| format!("cannot lock {}", self.folder.display()))?);
        }
        Ok(())
    }

    pub fn numbers(&self) -> Result<Vec<u64>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", self.folder.display()))?,
        };
        let mut numbers = Vec::new();
        for entry in entries {
            let name = entry?.file_name();
            numbers.extend(
                name.to_str().and_then(|name| name.strip_suffix(".json")?.parse::<u64>().ok()),
            );
        }
        numbers.sort_unstable();
        Ok(numbers)
    }

    pub fn load(&self, number: u64) -> Result<Record> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = self.path(number);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "the local forge has no item {number}\n  \
                 help: open one with `adl issue TITLE`, or pass --forge github"
            ),
            bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let record = serde_json::from_slice::<Record>(&bytes);
        let format = match &record {
            Ok(record) => record.format,
            Err(_) => serde_json::from_slice(&bytes).map_or(FORMAT, |Version { format }| format),
        };
        ensure!(format <= FORMAT, "{} was written by a newer adl; upgrade adl", path.display());
        record.with_context(|| format!("{} is damaged; repair or delete it", path.display()))
    }

    /// Stores a record under the next free number.
    pub fn add(&mut self, mut record: Record) -> Result<u64> {
        self.lock()?;
        record.item.number = self.numbers()?.last().map_or(1, |last| last.saturating_add(1));
        self.save(&record).map(|()| record.item.number)
    }

    pub fn update(&mut self, number: u64, change: impl FnOnce(&mut Record)) -> Result<()> {
        self.lock()?;
        let mut record = self.load(number)?;
        change(&mut record);
        self.save(&record)
    }

    fn save(&self, record: &Record) -> Result<()> {
        let path = self.path(record.item.number);
        let write = || -> Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec_pretty(record)?)?;
            file.as_file().sync_data()?;
            file.persist(&path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    fn path(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number}.json"))
    }
}
