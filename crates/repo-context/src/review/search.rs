//! Finds whole names in texts that were already read.

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;

/// A name that this many files hold is too common to say much.
pub const GENERIC_FILES: usize = 20;
const SNIPPET_CHARS: usize = 140;
/// Hits kept for one name in one file.
const MOST_PER_FILE: usize = 8;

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
    format!("  {path}:{number}: {}", adl_escape::clip(&line, SNIPPET_CHARS))
}

/// For each name, the lines that hold it whole and that `keep` accepts, file by file.
pub fn hits<'t>(
    names: &[&str],
    texts: impl Iterator<Item = (&'t str, &'t [u8])>,
    keep: impl Fn(usize, &Hit) -> bool,
) -> Vec<Vec<Hit<'t>>> {
    let mut found: Vec<Vec<Hit>> = names.iter().map(|_| Vec::new()).collect();
    let Some(searcher) = AhoCorasick::new(names).ok().filter(|_| !names.is_empty()) else {
        return found;
    };
    for (path, bytes) in texts {
        let mut counts = vec![0; names.len()];
        let (mut number, mut line) = (0, 0..0);
        for found_at in searcher.find_overlapping_iter(bytes) {
            let name = found_at.pattern().as_usize();
            if counts[name] == MOST_PER_FILE || !is_whole(bytes, found_at.start(), found_at.end()) {
                continue;
            }
            while line.end < found_at.end() {
                let length = bytes[line.end..].find_byte(b'\n').map(|at| at + 1);
                line = line.end..length.map_or(bytes.len(), |length| line.end + length);
                number += 1;
            }
            let (whole_line, after) = (&bytes[line.clone()], &bytes[found_at.end()..line.end]);
            let hit = Hit { path, bytes, number, line: whole_line, after };
            let is_new =
                found[name].last().is_none_or(|last| (last.path, last.number) != (path, number));
            counts[name] += 1;
            if is_new && keep(name, &hit) {
                found[name].push(hit);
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
