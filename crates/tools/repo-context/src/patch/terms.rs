//! Turns prose and code into the same search terms, so that "rounding totals" meets `roundTotal`.

/// The digest of a word, without its case and its ending.
pub type Key = u64;

const SIEVE_BITS: u64 = 1 << 16;

/// A set of keys, each with a number from 0.
pub struct Keys {
    /// Sorted.
    keys: Vec<Key>,
    /// One bit for each value of a key's low bits; it turns most words away at once.
    sieve: Vec<u64>,
}

impl Keys {
    pub fn of_sorted(keys: impl IntoIterator<Item = Key>) -> Self {
        let keys: Vec<Key> = keys.into_iter().collect();
        let mut sieve = vec![0; (SIEVE_BITS / 64) as usize];
        for key in &keys {
            sieve[(key % SIEVE_BITS / 64) as usize] |= 1 << (key % 64);
        }
        Self { keys, sieve }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn find(&self, key: Key) -> Option<usize> {
        let may_hold = self.sieve[(key % SIEVE_BITS / 64) as usize] >> (key % 64) & 1 == 1;
        may_hold.then(|| self.keys.binary_search(&key).ok())?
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

/// Visits the key of each part of a word, and of the whole when it has several. Returns the whole's.
pub fn each_key(word: &[u8], visit: &mut impl FnMut(Key)) -> Key {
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
    whole
}

/// The key of one thing and then another.
pub fn chained(first: Key, next: Key) -> Key {
    first.rotate_left(23).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ next
}

/// The key of an identifier just as it is spelled.
pub fn exact(word: &[u8]) -> Key {
    word.iter().fold(FNV_BASIS, |key, &byte| chained(key, byte.into()))
}

const FNV_BASIS: Key = 0xcbf2_9ce4_8422_2325;

pub fn key<'p>(parts: impl IntoIterator<Item = &'p [u8]>) -> Key {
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
}
