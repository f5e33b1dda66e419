//! Lists the files of `evals/`, so that adding a case is adding a file.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=cases");
    let mut rows = Vec::new();
    for suite in ["validation", "review", "fix", "permission"] {
        let entries = fs::read_dir(Path::new("cases").join(suite))?;
        let mut files =
            entries.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
        files.sort();
        for stem in files.iter().filter_map(|file| file.to_str()?.strip_suffix(".toml")) {
            let (name, path) = (format!("{suite}/{stem}"), format!("/cases/{suite}/{stem}.toml"));
            rows.push(format!(
                "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?})))"
            ));
        }
    }
    let list = Path::new(&env::var("OUT_DIR")?).join("cases.rs");
    Ok(fs::write(list, format!("&[{}]", rows.join(",\n")))?)
}
