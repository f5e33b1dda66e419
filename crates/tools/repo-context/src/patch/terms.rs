//! Turns prose and code into the same search terms, so that "rounding totals" meets `roundTotal`.

use std::collections::BTreeMap;

/// What a long issue says after this is logs.
const LONGEST_QUERY: usize = 20_000;
const TITLE_WEIGHT: f32 = 2.0;
/// Words that tell that something is to change, and not what.
const FILLER: &str = "a add an and are as at be been but by can chore could do does feat fix for \
    from has have i if in instead is issue it its no not now of on or should so that the then there \
    these this to use was we when which will with would you";

/// The digest of a word, without its case and its ending.
type Key = u64;

/// The terms of a text that is searched for.
pub struct Query {
    /// Sorted.
    keys: Vec<Key>,
    pub weights: Vec<f32>,
    /// One bit for each value of a key's low bits; it turns most words away at once.
    sieve: Vec<u64>,
}

const SIEVE_BITS: u64 = 1 << 16;

impl Query {
    pub fn of(title: &str, body: &str) -> Self {
        let filler: Vec<Key> = FILLER.split(' ').map(|word| key([word.as_bytes()])).collect();
        let mut counts: BTreeMap<Key, f32> = BTreeMap::new();
        for (text, weight) in [(title, TITLE_WEIGHT), (body, 1.0)] {
            let mut count = |key| *counts.entry(key).or_default() += weight;
            let mut previous: &[u8] = &[];
            for word in words(&text.as_bytes()[..text.len().min(LONGEST_QUERY)]) {
                each_key(word, &mut count);
                // Prose writes `retry_after` as two words.
                if !previous.is_empty() {
                    count(key(parts(previous).chain(parts(word))));
                }
                previous = word;
            }
        }
        counts.retain(|key, _| !filler.contains(key));
        let mut sieve = vec![0; (SIEVE_BITS / 64) as usize];
        for key in counts.keys() {
            sieve[(key % SIEVE_BITS / 64) as usize] |= 1 << (key % 64);
        }
        let weights = counts.values().map(|count| 1.0 + count.ln()).collect();
        Self { keys: counts.into_keys().collect(), weights, sieve }
    }

    fn find(&self, key: Key) -> Option<usize> {
        let may_hold = self.sieve[(key % SIEVE_BITS / 64) as usize] >> (key % 64) & 1 == 1;
        may_hold.then(|| self.keys.binary_search(&key).ok())?
    }

    /// The term that is this whole word.
    pub fn whole(&self, word: &[u8]) -> Option<usize> {
        self.find(key(parts(word)))
    }

    /// Calls `found` with each term that is this word or a part of it.
    pub fn each_in_word(&self, word: &[u8], mut found: impl FnMut(usize)) {
        each_key(word, &mut |key| self.find(key).into_iter().for_each(&mut found));
    }

    /// The terms that a short text holds, each once.
    pub fn terms_in(&self, text: &[u8]) -> Vec<usize> {
        let mut terms = Vec::new();
        words(text).for_each(|word| self.each_in_word(word, |term| terms.push(term)));
        terms.sort_unstable();
        terms.dedup();
        terms
    }
}

/// Chinese and Japanese put no space around an identifier, so other scripts make words apart.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let kind = |byte: &u8| (byte.is_ascii_alphanumeric() || *byte == b'_', !byte.is_ascii());
    let runs = text.chunk_by(move |one, next| kind(one) == kind(next));
    runs.filter(move |run| kind(&run[0]) != (false, false))
}

/// `parseHTTPDate` and `parse_http_date` both give `parse`, `HTTP` and `date`.
pub fn parts(word: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = word;
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|&byte| byte != b'_')?..];
        let starts_part = |&at: &usize| {
            let opens_word = || rest.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            rest[at] == b'_'
                || (rest[at].is_ascii_uppercase()
                    && (!rest[at - 1].is_ascii_uppercase() || opens_word()))
        };
        let (part, after) = rest.split_at((1..rest.len()).find(starts_part).unwrap_or(rest.len()));
        rest = after;
        Some(part)
    })
}

/// The key of each part of a word, and of the whole when it has several.
fn each_key(word: &[u8], visit: &mut impl FnMut(Key)) {
    let (mut whole, mut count) = (FNV_BASIS, 0);
    for part in parts(word) {
        let own = key([part]);
        whole = if count == 0 { own } else { digest(whole, stem(part)) };
        count += 1;
        visit(own);
    }
    if count > 1 {
        visit(whole);
    }
}

const FNV_BASIS: Key = 0xcbf2_9ce4_8422_2325;

fn key<'p>(parts: impl IntoIterator<Item = &'p [u8]>) -> Key {
    parts.into_iter().map(stem).fold(FNV_BASIS, digest)
}

fn digest(start: Key, bytes: &[u8]) -> Key {
    let step = |key: Key, byte: &u8| {
        (key ^ Key::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0000_01b3)
    };
    bytes.iter().fold(start, step)
}

/// Enough of English for `parse`, `parser`, `parsed` and `parsing` to meet.
fn stem(word: &[u8]) -> &[u8] {
    let ending = |word: &[u8]| match *word {
        [.., _, a, b, c] => [a, b, c].map(|letter| letter.to_ascii_lowercase()),
        _ => [0; 3],
    };
    let is_plural = matches!(ending(word), [_, before, b's'] if before != b's');
    let word = &word[..word.len() - usize::from(is_plural)];
    let length = match &ending(word) {
        b"ing" | b"ion" | b"ied" => 3,
        [_, b'e', b'd' | b'r'] | [_, b'o', b'r'] | [_, b'i', b'e'] => 2,
        [_, _, b'e' | b'y'] => 1,
        _ => 0,
    };
    if word.len() >= length + 4 { &word[..word.len() - length] } else { word }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_at_underscores_and_capitals() {
        let split = |word: &'static str| parts(word.as_bytes()).collect::<Vec<_>>().join(&b' ');
        assert_eq!(split("parseHTTPDate"), b"parse HTTP Date");
        assert_eq!(split("__MAX_size_"), b"MAX size");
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
