//! One pass over the diff, keeping only what is needed afterwards.

use std::io::{self, Read};
use std::sync::atomic::{AtomicUsize, Ordering};

use adl_diff::{FileDiff, Piece};
use adl_dossier::FileGrowth;
use adl_ecosystems::OldAttributes;
use adl_git::Repo;
use anyhow::Result;
use rayon::prelude::*;

/// Of Rust files. Parsing is far dearer than counting, and a change this wide is past any budget.
pub const MAX_FILES: usize = 300;

#[derive(Default)]
pub struct Scan {
    /// Counted, and classified by convention alone.
    pub files: Vec<FileGrowth>,
    pub old_attributes: OldAttributes,
    /// Each Rust file's row and section, up to one more than can be parsed.
    pub rust: Vec<(usize, Vec<u8>)>,
}

impl Scan {
    /// `unchecked` is the repository of a diff whose end nothing has looked at yet.
    pub fn of(diff: impl Read + Send, unchecked: Option<&Repo>) -> Result<Self> {
        let rust_files = AtomicUsize::new(0);
        let count = |piece: io::Result<Piece>| {
            let (mut scan, mut piece) = (Self::default(), piece?);
            if let Some((repo, end)) = unchecked.zip(piece.end_of_diff()) {
                repo.check_diff_end(end)?;
            }
            piece.for_each_file(|file| scan.add(file, &rust_files))?;
            anyhow::Ok(scan)
        };
        let pieces = adl_diff::pieces(diff).enumerate().par_bridge();
        let mut scans: Vec<_> = pieces.map(|(index, piece)| (index, count(piece))).collect();
        scans.sort_unstable_by_key(|(index, _)| *index);
        let mut whole = Self::default();
        for (_, scan) in scans {
            whole.append(scan?);
        }
        Ok(whole)
    }

    fn append(&mut self, next: Self) {
        let offset = self.files.len();
        self.rust.extend(next.rust.into_iter().map(|(row, section)| (offset + row, section)));
        self.files.extend(next.files);
        self.old_attributes.extend(next.old_attributes);
    }

    fn add(&mut self, file: &FileDiff, rust_files: &AtomicUsize) {
        let path = file.path();
        self.old_attributes.extend(adl_ecosystems::old_attributes(file));
        if adl_syntax::RUST.reads(path)
            && !file.hunks.is_empty()
            && rust_files.fetch_add(1, Ordering::Relaxed) <= MAX_FILES
        {
            self.rust.push((self.files.len(), file.raw.to_vec()));
        }
        self.files.push(FileGrowth {
            path: path.to_owned(),
            old_path: file.former_path().map(str::to_owned),
            class: adl_ecosystems::by_convention(path),
            added: file.added as u64,
            removed: file.removed as u64,
            binary: file.binary,
            ..FileGrowth::default()
        });
    }
}
