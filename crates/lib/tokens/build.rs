//! Lays the o200k vocabulary out as a hash table that is used in place, straight from the binary.
//! Loading it the library's way costs every run 70 ms and the binary 32 MB.

use std::path::PathBuf;
use std::{env, fs, io};

#[path = "src/slots.rs"]
mod slots;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src/slots.rs");
    let vocabulary = &bpe_openai::o200k_base().bpe;
    let mut spellings = Vec::new();
    let mut table = vec![[0; 4]; slots::COUNT];
    for rank in 0..vocabulary.num_tokens() as u32 {
        let token = vocabulary.token_bytes(rank);
        let free = slots::probe(token).find(|&slot| table[slot] == [0; 4]);
        let [a, b, c, _] = (spellings.len() as u32).to_le_bytes();
        table[free.expect("the table has room")] = [a, b, c, token.len() as u8];
        spellings.extend_from_slice(token);
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("spellings"), spellings)?;
    fs::write(out.join("table"), table.as_flattened())
}
