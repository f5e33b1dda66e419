//! Finds whole names in texts that were already read.

use bstr::ByteSlice;
use memchr::memmem::Finder;

/// A name that this many files hold is too common to say much.
pub const GENERIC_FILES: usize = 20;
const SNIPPET_CHARS: usize = 140;
/// Hits kept for one name in one file.
const MOST_PER_FILE: usize = 8;
/// Places tried for them. Each may cost a pass over the file, if that is one long line.
const MOST_TRIED: usize = 500;

pub struct Text {
    pub path: String,
    pub bytes: Vec<u8>,
}

/// One line that holds a name.
pub struct Hit<'t> {
    pub path: &'t str,
    /// The whole file.
    pub bytes: &'t [u8],
    pub number: u32,
    pub line: &'t [u8],
    /// What follows the name on the line.
    pub after: &'t [u8],
}

impl Hit<'_> {
    pub fn cited(&self) -> String {
        citation(self.path, self.number, self.line)
    }
}

pub fn citation(path: &str, number: u32, line: &[u8]) -> String {
    let line = line.trim_ascii().to_str_lossy();
    format!("  {path}:{number}: {}", adl_text::escape::clip(&line, SNIPPET_CHARS))
}

/// For each name, the lines that hold it whole and that `keep` accepts, file by file.
pub fn hits<'t>(
    names: &[&str],
    texts: impl Iterator<Item = (&'t str, &'t [u8])>,
    keep: impl Fn(usize, &Hit) -> bool,
) -> Vec<Vec<Hit<'t>>> {
    let finders: Vec<Finder> = names.iter().map(Finder::new).collect();
    let mut found: Vec<Vec<Hit>> = names.iter().map(|_| Vec::new()).collect();
    for (path, bytes) in texts {
        for (name, (finder, found)) in finders.iter().zip(&mut found).enumerate() {
            let places = finder.find_iter(bytes).map(|start| start..start + finder.needle().len());
            let (mut number, mut counted, mut kept) = (1, 0, 0);
            let full = found.len() + MOST_PER_FILE;
            for at in places.filter(|at| is_whole(bytes, at.start, at.end)).take(MOST_TRIED) {
                number += memchr::memchr_iter(b'\n', &bytes[counted..at.start]).count() as u32;
                counted = at.start;
                let start = bytes[..at.start].rfind_byte(b'\n').map_or(0, |end| end + 1);
                let end =
                    bytes[at.end..].find_byte(b'\n').map_or(bytes.len(), |to| at.end + to + 1);
                let (line, after) = (&bytes[start..end], &bytes[at.end..end]);
                let hit = Hit { path, bytes, number, line, after };
                if number > kept && keep(name, &hit) {
                    kept = number;
                    found.push(hit);
                }
                if found.len() == full {
                    break;
                }
            }
        }
    }
    found
}

fn is_whole(bytes: &[u8], start: usize, end: usize) -> bool {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
    !bytes[..start].last().is_some_and(in_word) && !bytes.get(end).is_some_and(in_word)
}

pub fn files_among(hits: &[Hit]) -> usize {
    hits.chunk_by(|one, other| one.path == other.path).count()
}

/// Such as `close` or `Reader`: a name that unrelated code and plain prose use too.
pub fn is_plain_word(name: &str) -> bool {
    name.chars().skip(1).all(char::is_lowercase)
}
