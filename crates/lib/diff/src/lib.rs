//! A byte-wise parser for what `git diff`, `git log -p`, `git format-patch` and `diff -u` print.
//!
//! Pass input from outside through [`clean`], then [`parse`]. Whatever cannot be accounted for is
//! an [`Error`], never a skipped section: a gate must not pass a change that it did not see.

mod clean;
mod cursor;
mod header;
mod hidden;
mod hunk;
mod names;
mod rebuild;
mod sections;
mod stream;

use std::collections::HashSet;
use std::fmt;

pub use clean::clean;
pub use hidden::Hidden;
pub use hunk::{Hunk, Line, LineKind};
pub use rebuild::Mismatch;
pub use sections::parse;
pub use stream::{Piece, pieces};

/// One file's section of a diff. `git log -p` may hold several for one path.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileDiff<'a> {
    /// Unquoted and without its prefix; `None` for an added file.
    pub old_path: Option<String>,
    /// `None` for a deleted file.
    pub new_path: Option<String>,
    pub status: Status,
    pub old_mode: Option<Mode>,
    pub new_mode: Option<Mode>,
    /// From the `index` line, so usually abbreviated; `None` when absent or all zeros.
    pub old_blob: Option<&'a str>,
    pub new_blob: Option<&'a str>,
    pub binary: bool,
    /// Why its lines were taken out. It then counts as binary.
    pub hidden: Option<Hidden>,
    pub added: usize,
    pub removed: usize,
    /// The whole section, from its first header line to the end of its last hunk.
    pub raw: &'a [u8],
    /// The part of `raw` before the first hunk or binary payload.
    pub header: &'a [u8],
    pub hunks: Vec<Hunk<'a>>,
}

impl<'a> FileDiff<'a> {
    /// The new path, or the old one of a deleted file.
    pub fn path(&self) -> &str {
        self.new_path.as_deref().or(self.old_path.as_deref()).unwrap_or_default()
    }

    /// The old path, when it is not [`path`](Self::path).
    pub fn former_path(&self) -> Option<&str> {
        self.old_path.as_deref().filter(|old| *old != self.path())
    }

    /// The lines of every hunk, in order.
    pub fn lines(&self) -> impl Iterator<Item = Line<'a>> + '_ {
        self.hunks.iter().flat_map(Hunk::lines)
    }

    /// For each line of the new side in turn, its number on the old side, or `None` if it was
    /// added. A diff does not say where the file ends, so this never does.
    pub fn origins(&self) -> impl Iterator<Item = Option<u32>> + use<> {
        let of_kind = |kind| self.lines().filter(move |line| line.kind == kind);
        let added: HashSet<u32> = of_kind(LineKind::Added).filter_map(|it| it.new_line).collect();
        let gone: HashSet<u32> = of_kind(LineKind::Removed).filter_map(|it| it.old_line).collect();
        let mut kept = (1..).filter(move |line| !gone.contains(line));
        (1..).map(move |line| if added.contains(&line) { None } else { kept.next() })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    Added,
    Deleted,
    #[default]
    Modified,
    Renamed,
    Copied,
}

/// A git file mode. It displays in octal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mode(pub u32);

impl Mode {
    pub const FILE: Mode = Mode(0o100644);
    pub const EXECUTABLE: Mode = Mode(0o100755);
    pub const SYMLINK: Mode = Mode(0o120000);
    pub const SUBMODULE: Mode = Mode(0o160000);

    /// Whether this is an ordinary file, executable or not.
    pub fn is_regular(self) -> bool {
        self.0 & 0o170000 == 0o100000
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:06o}", self.0)
    }
}

/// Input that is not a complete unified diff.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    pub problem: String,
    /// What to do about it.
    pub help: &'static str,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "diff line {}: {}\n  help: {}", self.line, self.problem, self.help)
    }
}

impl std::error::Error for Error {}

const DAMAGED: &str = "the diff was cut off or edited; produce it again with `git diff`";
