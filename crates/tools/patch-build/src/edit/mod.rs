//! Works out one file's new bytes from its old ones and a model's text. No I/O.

mod indent;
mod locate;
mod nearest;
mod numbers;
#[cfg(test)]
mod tests;
mod text;

use std::fmt;
use std::ops::Range;

use locate::Finder;
use text::{Splice, Text};

/// Each miss costs a pass over the file, and more would tell the model nothing new.
const MOST_MISSES: usize = 20;

/// Why an edit cannot be made. The text is written to be sent back to the model.
#[derive(Debug, PartialEq, Eq)]
pub enum Miss {
    /// Holds the real lines most like those searched for, each with its number.
    NotFound(Vec<(usize, String)>),
    /// Holds the lines where the first few matches start.
    Ambiguous(Vec<usize>),
    Unshown(usize),
    Overlap(usize),
    Binary,
    LegacyEncoding,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound(nearest) => {
                f.write_str("the SEARCH text is not in the file")?;
                if let (Some((first, _)), Some((last, _))) = (nearest.first(), nearest.last()) {
                    write!(f, "; the nearest real text is lines {first}-{last}:")?;
                }
                nearest.iter().try_for_each(|(_, line)| write!(f, "\n{line}"))
            }
            Self::Ambiguous(lines) => {
                let lines: Vec<_> = lines.iter().map(usize::to_string).collect();
                let lines = lines.join(", ");
                write!(f, "the SEARCH text matches at lines {lines}; add lines until it matches once")
            }
            Self::Unshown(line) => {
                write!(f, "the SEARCH text at line {line} reaches into lines that were not shown")
            }
            Self::Overlap(line) => write!(f, "two blocks change line {line}; join them into one"),
            Self::Binary => f.write_str("the file is not text"),
            Self::LegacyEncoding => f.write_str(
                "the file is not UTF-8, so new lines must be plain ASCII; leave its other lines as they are",
            ),
        }
    }
}

/// Makes every `(search, replace)` edit against the same `old`, so their order cannot matter.
///
/// `shown` holds the lines, from 0, that the model saw; `None` stands for all of them.
pub fn replace(
    old: &[u8],
    edits: &[(&str, &str)],
    shown: Option<&[Range<usize>]>,
) -> Result<Vec<u8>, Vec<Miss>> {
    let text = Text::of(old).map_err(|miss| vec![miss])?;
    let finder = Finder::new(&text, shown);
    let mut misses = Vec::new();
    let mut claimed: Vec<(Range<usize>, Splice)> = Vec::new();
    for (search, replace) in edits {
        if misses.len() == MOST_MISSES {
            break;
        }
        let (search, replace) = (text::lines(search), text::lines(replace));
        let found = finder.find(&search, &replace).or_else(|miss| {
            let (search, replace) = numbers::removed(&search, &replace).ok_or(miss)?;
            finder.find(&search, &replace)
        });
        match found.and_then(|(range, new)| Ok((range.clone(), text.splice(range, &new)?))) {
            Ok(edit) if claimed.contains(&edit) => {}
            // Two versions of one block are second thoughts, even if they change different lines.
            Ok((range, _)) if claimed.iter().any(|(other, _)| *other == range) => {
                misses.push(Miss::Overlap(range.start + 1));
            }
            Ok(edit) => claimed.push(edit),
            Err(miss) => misses.push(miss),
        }
    }
    let splices = claimed.into_iter().map(|(_, splice)| splice);
    let mut splices: Vec<_> = splices.filter(Splice::changes_anything).collect();
    splices.sort_by_key(|splice| (splice.old.start, splice.old.end));
    let clashes = splices.windows(2).filter(|pair| pair[0].clashes_with_next(&pair[1]));
    misses.extend(clashes.map(|pair| Miss::Overlap(pair[1].old.start + 1)));
    if misses.is_empty() { Ok(text.with(&splices)) } else { Err(misses) }
}

/// Gives the file the lines of `content`. Those that it already has keep their bytes.
pub fn rewrite(old: &[u8], content: &str) -> Result<Vec<u8>, Miss> {
    let text = Text::of(old)?;
    Ok(text.with(&[text.splice(0..text.lines.len(), &text::lines(content))?]))
}
