//! A file as git leaves it after a conflict, in the diff3 style.

use std::fmt;

/// Far longer than git's seven, which a heading's underline or a quoted conflict would match.
pub const MARKER_SIZE: usize = 47;
/// What follows the opening marker in a file written here.
pub const OWN_LABEL: &str = "adl-ours";

/// Whole lines of the three versions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sides {
    pub ours: String,
    pub base: String,
    pub theirs: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Settled(String),
    Conflict(Sides),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conflicted {
    pub parts: Vec<Part>,
}

/// The line at which the markers can be read in two ways, or in none.
#[derive(Debug, PartialEq)]
pub struct Ambiguous(pub usize);

impl fmt::Display for Ambiguous {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "its own text cannot be told from the conflict markers at line {}", self.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Ours,
    Base,
    Theirs,
}

/// The sign, length and label of a line that has the form of a marker.
fn marker(line: &str) -> Option<(char, usize, &str)> {
    let sign = line.chars().next().filter(|sign| "<|=>".contains(*sign))?;
    let rest = line.trim_start_matches(sign);
    let (size, label) = (line.len() - rest.len(), rest.trim_end_matches(['\r', '\n']));
    let fits = label.is_empty() || (sign != '=' && label.starts_with(' '));
    fits.then(|| (sign, size, label.trim_start()))
}

/// Whether a line could be a marker of git's usual size or more.
pub fn looks_like_marker(line: &str) -> bool {
    marker(line.trim()).is_some_and(|(_, size, _)| size >= 7)
}

impl Conflicted {
    /// Only a marker with `label` opens a conflict, and only markers of that size count inside it,
    /// since `.gitattributes` may choose another size.
    pub fn parse(text: &str, label: &str) -> Result<Self, Ambiguous> {
        let (mut parts, mut settled, mut sides) = (Vec::new(), String::new(), Sides::default());
        let mut open: Option<(usize, Reading)> = None;
        for (index, line) in text.split_inclusive('\n').enumerate() {
            let Some((size, reading)) = open else {
                match marker(line) {
                    Some(('<', size, found)) if found.starts_with(label) => {
                        open = Some((size, Reading::Ours));
                    }
                    _ => settled += line,
                }
                continue;
            };
            let sign = marker(line).filter(|found| found.1 == size).map(|found| found.0);
            match (reading, sign) {
                (Reading::Ours, None) => sides.ours += line,
                (Reading::Base, None) => sides.base += line,
                (Reading::Theirs, None) => sides.theirs += line,
                (Reading::Ours, Some('|')) => open = Some((size, Reading::Base)),
                (Reading::Base, Some('=')) => open = Some((size, Reading::Theirs)),
                (Reading::Theirs, Some('>')) => {
                    parts.push(Part::Settled(std::mem::take(&mut settled)));
                    parts.push(Part::Conflict(std::mem::take(&mut sides)));
                    open = None;
                }
                _ => return Err(Ambiguous(index + 1)),
            }
        }
        if open.is_some() {
            return Err(Ambiguous(text.lines().count()));
        }
        parts.push(Part::Settled(settled));
        Ok(Self { parts })
    }

    pub fn conflicts(&self) -> impl Iterator<Item = &Sides> {
        self.parts.iter().filter_map(|part| match part {
            Part::Conflict(sides) => Some(sides),
            Part::Settled(_) => None,
        })
    }

    /// The file with each conflict replaced, in order.
    pub fn join(&self, mut replace: impl FnMut(&Sides) -> String) -> String {
        let mut text = String::new();
        for part in &self.parts {
            match part {
                Part::Settled(lines) => text += lines,
                Part::Conflict(sides) => text += &replace(sides),
            }
        }
        text
    }

    /// Text that [`Conflicted::parse`] reads back with [`OWN_LABEL`].
    pub fn with_markers(&self) -> String {
        self.join(|Sides { ours, base, theirs }| {
            let lines = ours.lines().chain(base.lines()).chain(theirs.lines());
            let size =
                lines.filter_map(marker).map(|found| found.1 + 1).fold(MARKER_SIZE, usize::max);
            let [open, middle, split, close] = ["<", "|", "=", ">"].map(|sign| sign.repeat(size));
            format!("{open} {OWN_LABEL}\n{ours}{middle}\n{base}{split}\n{theirs}{close}\n")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sides(text: &str) -> Result<Vec<Sides>, Ambiguous> {
        Ok(Conflicted::parse(text, "pr")?.conflicts().cloned().collect())
    }

    #[test]
    fn an_underline_of_another_length_stays_with_its_side() {
        let text = "<<<<<<< pr\nChangelog\n=========\n||||||| b\n=======\nNews\n>>>>>>> main\n";
        let (ours, theirs) = ("Changelog\n=========\n".into(), "News\n".into());
        assert_eq!(sides(text).unwrap(), [Sides { ours, base: String::new(), theirs }]);
    }

    #[test]
    fn markers_count_only_inside_an_open_conflict() {
        assert_eq!(sides("Install\n=======\n<<<<<<< quoted\n>>>>>>> too\n").unwrap(), []);
    }

    #[test]
    fn two_separators_and_an_unclosed_conflict_are_refused() {
        let two = "<<<<<<< pr\na\n||||||| b\n=======\nInstall\n=======\n>>>>>>> main\n";
        assert_eq!(sides(two), Err(Ambiguous(6)));
        assert_eq!(sides("<<<<<<< pr\r\na\r\n"), Err(Ambiguous(2)));
    }
}
