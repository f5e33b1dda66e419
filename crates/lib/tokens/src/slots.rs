//! Where a token sits in the vocabulary table. The build script writes by the same rule.
//!
//! A slot is four bytes: the token's offset among the spellings (three, little-endian) and its
//! length, which is zero in a free slot. Spellings are in rank order, so offsets sort as ranks do.

pub const COUNT: usize = 1 << 19;

/// The slots to try, in order: linear probing from the FNV-1a hash.
pub fn probe(token: &[u8]) -> impl Iterator<Item = usize> {
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let first = token.iter().fold(0x811c_9dc5, step) as usize % COUNT;
    (first..COUNT).chain(0..first)
}
