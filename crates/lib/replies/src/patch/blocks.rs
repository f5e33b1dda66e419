//! The plain-text blocks of a patch reply.

use super::path_line::{self, Mention};
use super::{Change, Edit, PatchError};
use crate::spans::{EDIT_OPENS, is_fence};

/// The usual length of a marker. Content that holds markers is wrapped in longer ones.
const WIDTH: usize = 7;

/// The edits in `text`, and the prose around them.
pub(super) fn read(text: &str, first_line: usize) -> Result<(Vec<Edit>, String), PatchError> {
    let mut lines = (first_line..).zip(text.lines());
    let (mut edits, mut prose) = (Vec::<Edit>::new(), String::new());
    let (mut above, mut spoken_deletions) = (Vec::new(), Vec::new());
    while let Some((number, line)) = lines.next() {
        if let Some(opener) = Marker::opening(line) {
            let own_path = path_of(&opener, &above, number)?;
            let inherited =
                edits.last().filter(|edit| matches!(edit.change, Change::Replace { .. }));
            let path = own_path.or(inherited.map(|edit| edit.path.as_str()));
            let path = path.ok_or_else(|| no_path(number))?.to_owned();
            let change = opener.read_block(&mut lines, &path, number)?;
            if own_path.is_none() && !matches!(change, Change::Replace { .. }) {
                return Err(no_path(number));
            }
            edits.push(Edit { path, change });
        } else if let Some(path) = path_line::deletion(line) {
            edits.push(Edit { path: path.to_owned(), change: Change::Delete });
        } else {
            refuse_other_syntax(number, line, &above)?;
            spoken_deletions.extend(path_line::deletion_in_prose(line).map(|path| (number, path)));
            prose.extend([line, "\n"]);
            if !line.trim().is_empty() {
                above.push((number, line));
            }
            continue;
        }
        above.clear();
    }
    refuse_dangling(&above)?;
    let is_edited = |path: &str| edits.iter().any(|edit| edit.path == path);
    if let Some((number, path)) = spoken_deletions.into_iter().find(|(_, path)| !is_edited(path)) {
        let problem = format!("to delete {path}, write the line `DELETE {path}`");
        return Err(PatchError::ambiguous(number, problem));
    }
    Ok((edits, prose))
}

struct Marker<'a> {
    indent: &'a str,
    run: usize,
    word: &'a str,
    /// What follows the word.
    rest: &'a str,
}

impl<'a> Marker<'a> {
    fn parse(line: &'a str, sign: char, words: [&str; 2]) -> Option<Self> {
        let text = line.trim_start();
        let after = text.trim_start_matches(sign);
        let run = text.len() - after.len();
        let after = after.trim();
        let (word, rest) = after.split_at(after.find([' ', ':', '>']).unwrap_or(after.len()));
        let indent = &line[..line.len() - text.len()];
        (run >= EDIT_OPENS.len() && words.iter().any(|known| known.eq_ignore_ascii_case(word)))
            .then(|| Marker { indent, run, word, rest: rest.trim_matches([' ', ':', '>']) })
    }

    fn opening(line: &'a str) -> Option<Self> {
        Self::parse(line, '<', ["SEARCH", "FILE"])
    }

    fn closing(line: &'a str) -> Option<Self> {
        Self::parse(line, '>', ["REPLACE", "END"])
    }

    fn pairs_with(&self, other: &Marker) -> bool {
        self.indent == other.indent && self.run.max(WIDTH) == other.run.max(WIDTH)
    }

    fn read_block(
        &self,
        lines: &mut impl Iterator<Item = (usize, &'a str)>,
        path: &str,
        number: usize,
    ) -> Result<Change, PatchError> {
        let longer = "if the text itself holds marker lines, make the block's own markers longer";
        let mut body = Vec::new();
        let closer = loop {
            let Some((_, line)) = lines.next() else {
                let problem = format!("the block for {path} is never closed");
                return Err(PatchError::cut_off(number, problem));
            };
            if let Some(closer) = Marker::closing(line).filter(|closer| self.pairs_with(closer)) {
                break closer;
            }
            if Marker::opening(line).is_some_and(|next| self.pairs_with(&next)) {
                let problem = format!("the block for {path} is still open at the next; {longer}");
                return Err(PatchError::malformed(number, problem));
            }
            body.push(line.strip_prefix(self.indent).unwrap_or(line));
        };
        if self.word.eq_ignore_ascii_case("FILE") {
            if closer.word.eq_ignore_ascii_case("REPLACE") {
                let problem = format!("the FILE block for {path} must end with END, not REPLACE");
                return Err(PatchError::malformed(number, problem));
            }
            return Ok(Change::Whole(joined(unfenced(&body, path))));
        }
        match body.split(|line| self.is_separator(line)).collect::<Vec<_>>()[..] {
            [search, content] if search.iter().all(|line| line.trim().is_empty()) => {
                Ok(Change::Create(joined(unfenced(content, path))))
            }
            [search, replace] => {
                Ok(Change::Replace { search: joined(search), replace: joined(replace) })
            }
            [_] => {
                let separator = "=".repeat(self.run.max(WIDTH));
                let problem = format!("the block for {path} has no {separator} line");
                Err(PatchError::malformed(number, problem))
            }
            _ => {
                let problem = format!("the block for {path} has several separators; {longer}");
                Err(PatchError::ambiguous(number, problem))
            }
        }
    }

    fn is_separator(&self, line: &str) -> bool {
        let line = line.trim_end();
        [self.run, self.run.max(WIDTH)].contains(&line.len()) && line.bytes().all(|b| b == b'=')
    }
}

fn joined(lines: &[&str]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

/// A fence around a whole file is wrapping, unless the file is prose that may hold fences.
fn unfenced<'a>(body: &'a [&'a str], path: &str) -> &'a [&'a str] {
    let is_prose = [".md", ".mdx", ".markdown", ".txt", ".rst"];
    let is_prose = is_prose.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending));
    match body {
        [first, inner @ .., last] if !is_prose && is_fence(first) && is_fence(last) => inner,
        _ => body,
    }
}

/// The path that the lines above a block give it; `None` when they speak of no file.
fn path_of<'a>(
    opener: &Marker<'a>,
    above: &[(usize, &'a str)],
    number: usize,
) -> Result<Option<&'a str>, PatchError> {
    let lines = || above.iter().rev().map(|(_, line)| *line);
    let paths = || [opener.rest].into_iter().chain(lines()).filter_map(path_line::alone);
    // A lone word may be a file's name, or only its language.
    if let Some(path) = paths().find(|path| path_line::is_file_like(path)).or(paths().next()) {
        return Ok(Some(path));
    }
    match lines().find(|line| !is_fence(line)).map(path_line::in_prose) {
        Some(Mention::One(path)) => Ok(Some(path)),
        Some(Mention::Unclear) => Err(no_path(number)),
        Some(Mention::None) | None => Ok(None),
    }
}

fn no_path(number: usize) -> PatchError {
    PatchError::ambiguous(number, "put the file's path alone on the line above this block")
}

/// An edit in a form that is not read here must not pass as prose: the patch would lack it.
fn refuse_other_syntax(
    number: usize,
    line: &str,
    above: &[(usize, &str)],
) -> Result<(), PatchError> {
    let text = line.trim_start();
    let problem = if Marker::closing(line).is_some() {
        "this marker closes no block"
    } else if text.starts_with(EDIT_OPENS) && !text.trim_matches(['<', ' ']).is_empty() {
        "a block opens with <<<<<<< SEARCH or <<<<<<< FILE"
    } else if line.split('\r').skip(1).any(|part| part.starts_with(EDIT_OPENS)) {
        "the lines end with a lone carriage return; end them with a line feed"
    } else if ["diff --git ", "@@ -", "*** Begin Patch"].iter().any(|sign| line.starts_with(sign)) {
        "a diff is not read; write SEARCH/REPLACE blocks"
    } else if opens_bare_listing(above) && !text.is_empty() && !text.starts_with("<<") {
        "a fence does not say whether it holds a whole file or a part; \
         write <<<<<<< FILE and >>>>>>> END around a whole file, or SEARCH/REPLACE blocks"
    } else {
        return Ok(());
    };
    Err(PatchError::malformed(number, problem))
}

/// Whether the lines end with a file's name and then a fence.
fn opens_bare_listing(above: &[(usize, &str)]) -> bool {
    match above {
        [.., (_, name), (_, fence)] if is_fence(fence) && path_line::names_file(name) => true,
        [.., (_, fence)] => is_fence(fence) && path_line::names_file(fence),
        [] => false,
    }
}

/// A reply that stops after a path, or inside a marker, had more to say.
fn refuse_dangling(above: &[(usize, &str)]) -> Result<(), PatchError> {
    match above.iter().rfind(|(_, line)| !is_fence(line)) {
        Some((number, line))
            if line.trim_start().starts_with("<<")
                || line.trim() == "<"
                || path_line::names_file(line) =>
        {
            Err(PatchError::cut_off(*number, "no block follows this line"))
        }
        _ => Ok(()),
    }
}
