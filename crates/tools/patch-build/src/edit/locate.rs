//! Finds the one place that a SEARCH text means: exactly at first, then more and more loosely.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::memmem;

use super::text::Text;
use super::{Miss, indent, nearest};

/// How many matches an ambiguity lists.
const LISTED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Exact,
    TrailingSpace,
    Indentation,
    /// Starts or ends inside a line.
    Fragment,
}

impl Fit {
    fn compared(self, line: &str) -> &str {
        match self {
            Fit::Exact | Fit::Fragment => line,
            Fit::TrailingSpace => line.trim_end(),
            Fit::Indentation => line.trim(),
        }
    }
}

/// Lines with a line feed on both sides of each, so that a substring search finds whole lines.
struct Haystack {
    text: String,
    /// The offset of the line feed before each line, and of the last one.
    breaks: Vec<usize>,
}

impl Haystack {
    fn of(lines: &[impl AsRef<str>], fit: Fit) -> Self {
        let (mut text, mut breaks) = (String::from("\n"), vec![0]);
        for line in lines {
            text.push_str(fit.compared(line.as_ref()));
            breaks.push(text.len());
            text.push('\n');
        }
        Haystack { text, breaks }
    }

    /// Byte ranges of `needle` within `lines`, overlapping ones too; none starts or ends mid-word.
    fn matches(&self, needle: &str, lines: &[Range<usize>]) -> Vec<Range<usize>> {
        let (finder, text) = (memmem::Finder::new(needle), self.text.as_bytes());
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
        let splits_word =
            |at: usize| at > 0 && at < text.len() && is_word(text[at - 1]) && is_word(text[at]);
        let mut found = Vec::new();
        for lines in lines {
            let (mut from, end) = (self.breaks[lines.start], self.breaks[lines.end] + 1);
            while found.len() < LISTED
                && let Some(at) = finder.find(&text[from..end])
            {
                let bytes = from + at..from + at + needle.len();
                from = bytes.start + 1;
                if splits_word(bytes.start) || splits_word(bytes.end) {
                    // Stepping one byte through a long run of near misses would take quadratic time.
                    from = bytes.end;
                } else {
                    found.push(bytes);
                }
            }
        }
        found
    }

    fn line_at(&self, offset: usize) -> usize {
        self.breaks.partition_point(|at| *at <= offset) - 1
    }
}

pub(super) struct Finder<'a> {
    text: &'a Text<'a>,
    shown: Vec<Range<usize>>,
    haystacks: [OnceCell<Haystack>; 4],
}

impl<'a> Finder<'a> {
    pub fn new(text: &'a Text<'a>, shown: Option<&[Range<usize>]>) -> Self {
        let all = 0..text.lines.len();
        let mut ranges = shown.unwrap_or(std::slice::from_ref(&all)).to_vec();
        ranges.sort_by_key(|range| range.start);
        let mut shown: Vec<Range<usize>> = Vec::new();
        for range in ranges.into_iter().map(|range| range.start..range.end.min(all.end)) {
            match shown.last_mut() {
                _ if range.is_empty() => {}
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => shown.push(range),
            }
        }
        Finder { text, shown, haystacks: Default::default() }
    }

    /// The lines that `search` stands for, and the lines that they become.
    pub fn find(
        &self,
        search: &[&str],
        replace: &[&str],
    ) -> Result<(Range<usize>, Vec<String>), Miss> {
        let trimmed = without_blank_margins(search, replace);
        let mut unshown = None;
        for fit in [Fit::Exact, Fit::TrailingSpace, Fit::Indentation, Fit::Fragment] {
            let haystack =
                self.haystacks[fit as usize].get_or_init(|| Haystack::of(&self.text.lines, fit));
            let as_written =
                (fit != Fit::Fragment && trimmed.0 != search).then_some((search, replace));
            for (search, replace) in as_written.into_iter().chain([trimmed]) {
                let needle = Haystack::of(search, fit).text;
                let needle = if fit == Fit::Fragment { needle.trim_matches('\n') } else { &needle };
                if search.is_empty() || needle.is_empty() {
                    continue;
                }
                let number = |bytes: &Range<usize>| haystack.line_at(bytes.start) + 1;
                match &haystack.matches(needle, &self.shown)[..] {
                    [] => {
                        let all = 0..self.text.lines.len();
                        if self.shown != [all.clone()] {
                            unshown =
                                unshown.or(haystack.matches(needle, &[all]).first().map(number));
                        }
                    }
                    [bytes] => {
                        let lines = number(bytes) - 1..number(bytes) - 1 + search.len();
                        let new = match fit {
                            Fit::Fragment => Some(around(haystack, bytes, &lines, replace)),
                            _ => indent::adapt(&self.text.lines[lines.clone()], search, replace),
                        };
                        if let Some(new) = new {
                            return Ok((lines, new));
                        }
                    }
                    several => return Err(Miss::Ambiguous(several.iter().map(number).collect())),
                }
            }
        }
        Err(unshown.map_or_else(
            || Miss::NotFound(nearest::lines(&self.text.lines, &self.shown, search)),
            Miss::Unshown,
        ))
    }
}

/// `lines` with the fragment at `bytes` replaced.
fn around(
    haystack: &Haystack,
    bytes: &Range<usize>,
    lines: &Range<usize>,
    replace: &[&str],
) -> Vec<String> {
    let before = &haystack.text[haystack.breaks[lines.start] + 1..bytes.start];
    let after = &haystack.text[bytes.end..haystack.breaks[lines.end]];
    [before, &replace.join("\n"), after].concat().split('\n').map(str::to_owned).collect()
}

/// Drops the blank lines around `search`, and as many around `replace`.
fn without_blank_margins<'a>(
    mut search: &'a [&'a str],
    mut replace: &'a [&'a str],
) -> (&'a [&'a str], &'a [&'a str]) {
    let is_blank = |line: &&str| line.trim().is_empty();
    while search.first().is_some_and(is_blank) {
        search = &search[1..];
        replace = &replace[usize::from(replace.first().is_some_and(is_blank))..];
    }
    while search.last().is_some_and(is_blank) {
        search = &search[..search.len() - 1];
        replace = &replace[..replace.len() - usize::from(replace.last().is_some_and(is_blank))];
    }
    (search, replace)
}
