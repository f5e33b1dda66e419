//! One pass over the diff, keeping only what is needed afterwards.

use std::collections::HashMap;
use std::io::{self, Read};

use adl_diff::FileDiff;
use adl_dossier::FileGrowth;

use crate::{attributes, inline_tests};

#[derive(Default)]
pub struct Scan {
    /// Counted, and not yet classified.
    pub files: Vec<FileGrowth>,
    /// By folder, the old blob of each attributes file that the diff changes.
    pub old_attributes: HashMap<String, Option<String>>,
    /// Each Rust file's row and section, up to one more than can be parsed.
    pub rust: Vec<(usize, Vec<u8>)>,
}

impl Scan {
    pub fn of(diff: impl Read) -> io::Result<Self> {
        let mut scan = Self::default();
        adl_diff::parse_stream(diff, |file| scan.add(file))?;
        Ok(scan)
    }

    fn add(&mut self, file: &FileDiff) {
        let path = file.path();
        if let Some(folder) = path.strip_suffix(attributes::NAME) {
            let old_blob = file.old_blob.filter(|_| file.former_path().is_none());
            self.old_attributes.insert(folder.to_owned(), old_blob.map(str::to_owned));
        }
        if path.ends_with(".rs")
            && !file.hunks.is_empty()
            && self.rust.len() <= inline_tests::MAX_FILES
        {
            self.rust.push((self.files.len(), file.raw.to_vec()));
        }
        self.files.push(FileGrowth {
            path: path.to_owned(),
            old_path: file.former_path().map(str::to_owned),
            added: file.added as u64,
            removed: file.removed as u64,
            binary: file.binary,
            ..FileGrowth::default()
        });
    }
}
