//! What a text asks for: its terms, the phrases that it may quote, and the identifiers that it names.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::terms::{Key, Keys, chained, each_key, exact, key, parts, words};

/// What a long issue says after this is logs.
const LONGEST_QUERY: usize = 20_000;
const TITLE_WEIGHT: f32 = 2.0;
/// Words that tell that something is to change, and not what.
const FILLER: &str = "a add an and are as at be been but by can chore could do does feat fix for \
    from has have i if in instead is issue it its no not now of on or should so that the then there \
    these this to use was we when which will with would you";

pub struct Query {
    terms: Keys,
    /// For each term.
    pub weights: Vec<f32>,
    pub in_title: Vec<bool>,
    /// Each three words in a row, as in a message, and two that are joined, as in `--dry-run`.
    pub phrases: Keys,
    names: HashMap<Key, Naming>,
}

/// How a text uses an identifier.
#[derive(Clone, Copy, Default)]
pub struct Naming {
    pub in_title: bool,
    /// Called, quoted, or spelled as no word of prose is.
    pub as_code: bool,
    /// In a sentence, and not only in a sample or a log.
    pub in_prose: bool,
}

impl Naming {
    /// How surely the text is about what has this name, up to 1.
    pub fn strength(self) -> f32 {
        let [title, code, prose] = [self.in_title, self.as_code, self.in_prose].map(f32::from);
        0.1 + 0.35 * title + 0.3 * code + 0.25 * code * prose
    }
}

/// The words of a line so far.
#[derive(Default)]
pub struct Recent([Key; 2]);

impl Recent {
    /// The keys of the last two words and of the last three.
    fn push(&mut self, word: Key) -> [Key; 2] {
        let phrases = [chained(self.0[0], word), chained(self.0[1], word)];
        self.0 = [word, phrases[0]];
        phrases
    }
}

impl Query {
    pub fn of(title: &str, body: &str) -> Self {
        let mut counts: BTreeMap<Key, (f32, bool)> = BTreeMap::new();
        let (mut phrases, mut names) = (BTreeSet::new(), HashMap::<Key, Naming>::new());
        let (body, mut in_fence) = (without_comments(body), false);
        for (text, is_title) in [(title, true), (&body, false)] {
            let mut count = |key| {
                let (count, in_title) = counts.entry(key).or_default();
                *count += if is_title { TITLE_WEIGHT } else { 1.0 };
                *in_title |= is_title;
            };
            for line in text[..text.floor_char_boundary(LONGEST_QUERY)].lines() {
                in_fence ^= line.trim_start().starts_with("```");
                let in_prose =
                    !in_fence && !line.starts_with(['>', '\t']) && !line.starts_with("  ");
                let (line, mut recent, mut previous) =
                    (line.as_bytes(), Recent::default(), &[][..]);
                for (index, word) in words(line).enumerate() {
                    let [two, three] = recent.push(each_key(word, &mut count));
                    let start = line.element_offset(&word[0]).unwrap_or_default();
                    let (before, after) = (&line[..start], &line[start + word.len()..]);
                    if index > 0 {
                        // Prose writes `retry_after` as two words.
                        count(key(parts(previous).chain(parts(word))));
                        let lead = before.strip_suffix(b"-").or(before.strip_suffix(b"."));
                        phrases.extend(lead.filter(|lead| lead.ends_with(previous)).map(|_| two));
                    }
                    phrases.extend((index > 1).then_some(three));
                    let naming = names.entry(exact(word)).or_default();
                    naming.in_title |= is_title;
                    naming.in_prose |= in_prose;
                    naming.as_code |= is_written_as_code(before, word, after);
                    previous = word;
                }
            }
        }
        for word in FILLER.split(' ') {
            counts.remove(&key([word.as_bytes()]));
        }
        Self {
            weights: counts.values().map(|(count, _)| 1.0 + count.ln()).collect(),
            in_title: counts.values().map(|&(_, in_title)| in_title).collect(),
            terms: Keys::of_sorted(counts.into_keys()),
            phrases: Keys::of_sorted(phrases),
            names,
        }
    }

    /// The term that is this whole word.
    pub fn whole(&self, word: &[u8]) -> Option<usize> {
        self.terms.find(key(parts(word)))
    }

    /// Whether the text has these two words side by side, as in `Cart.total` or `shop::cart`.
    pub fn has_pair(&self, first: &str, second: &str) -> bool {
        self.terms.find(key(parts(first.as_bytes()).chain(parts(second.as_bytes())))).is_some()
    }

    pub fn naming(&self, name: Key) -> Option<Naming> {
        self.names.get(&name).copied()
    }

    /// Adds the terms and the phrases that a line holds, and returns its number of words.
    pub fn scan(&self, line: &[u8], terms: &mut Vec<usize>, phrases: &mut Vec<usize>) -> usize {
        let (mut recent, mut count) = (Recent::default(), 0);
        for word in words(line) {
            let whole = each_key(word, &mut |key| terms.extend(self.terms.find(key)));
            phrases.extend(recent.push(whole).into_iter().filter_map(|key| self.phrases.find(key)));
            count += 1;
        }
        count
    }

    /// The terms that a short text holds, each once.
    pub fn terms_in(&self, text: &[u8]) -> Vec<usize> {
        let mut terms = Vec::new();
        self.scan(text, &mut terms, &mut Vec::new());
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// How much of a name the text has, from 0 to 1.
    pub fn share_of(&self, name: &str) -> f32 {
        let name: Vec<_> = words(name.as_bytes()).flat_map(parts).collect();
        let named = name.iter().filter(|part| self.whole(part).is_some()).count();
        named as f32 / name.len().max(1) as f32
    }
}

fn is_written_as_code(before: &[u8], word: &[u8], after: &[u8]) -> bool {
    word.contains(&b'_')
        || parts(word).nth(1).is_some()
        || matches!(before, [.., b'`' | b'.'] | [.., b':', b':'])
        || matches!(after, [b'`' | b'(', ..] | [b'.', b'a'..=b'z' | b'_', ..])
}

/// An issue template's hints say nothing of this issue.
fn without_comments(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |kept, piece| kept + piece.split_once("-->").map_or(piece, |(_, rest)| rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_message_or_option_is_found_in_a_line_of_code() {
        let query = Query::of("Crash", "With `--dry-run` it says: no such cart 12 <!-- a b c -->");
        let found = |line: &str| {
            let mut phrases = Vec::new();
            query.scan(line.as_bytes(), &mut Vec::new(), &mut phrases);
            phrases.len()
        };
        let lines =
            ["raise Error(f'No such cart {id}')", "flag(\"dry-run\")", "such cart", "a b c"];
        assert_eq!(lines.map(found), [1, 1, 0, 0]);
    }

    #[test]
    fn prose_meets_the_identifier_that_it_describes() {
        let query = Query::of("Rounding totals is slow", "");
        assert!(query.whole(b"roundTotal").is_some() && query.whole(b"ROUND_TOTALS").is_some());
        assert!(Query::of("修复round_total的问题", "").whole(b"roundTotal").is_some());
        assert_eq!(query.terms_in(b"fn round_total()").len(), 3);
        assert!(query.terms_in(b"the ground is totally level").is_empty());
    }
}
