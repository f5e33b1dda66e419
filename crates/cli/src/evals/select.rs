//! Finds the cases that the command line names.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::evals::Case;

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));
const MOST_BYTES: u64 = 4 << 20;

pub struct Named {
    pub name: String,
    pub case: Case,
}

/// Each argument is a built-in suite or case, else a case file or a folder of them. No argument
/// means every built-in case.
pub fn select(wanted: &[String]) -> Result<Vec<Named>> {
    let mut cases = if wanted.is_empty() { built_in(|_| true)? } else { Vec::new() };
    for wanted in wanted {
        let found = built_in(|name| Path::new(&name).starts_with(wanted.to_ascii_lowercase()))?;
        cases.extend(if found.is_empty() { on_disk(Path::new(wanted))? } else { found });
    }
    let mut seen = HashSet::new();
    cases.retain(|named| seen.insert(named.name.clone()));
    Ok(cases)
}

fn built_in(is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Named>> {
    let wanted = BUILT_IN.iter().filter(|(name, _)| is_wanted(name));
    wanted.map(|(name, text)| named(name.to_string(), text)).collect()
}

fn on_disk(path: &Path) -> Result<Vec<Named>> {
    let shown = path.display();
    ensure!(
        path.exists(),
        "`{shown}` is no suite, case or path\n  help: `adl eval --list` names the cases"
    );
    let mut files = vec![path.to_owned()];
    if path.is_dir() {
        let entries = fs::read_dir(path).with_context(|| format!("cannot read {shown}"))?;
        files = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        files.retain(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")));
        files.sort();
        ensure!(!files.is_empty(), "{shown} holds no .toml file");
    }
    let read = |file: &Path| {
        let mut bytes = Vec::new();
        File::open(file)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MOST_BYTES, "it is over the limit of 4 MiB");
        Ok(bytes)
    };
    let load = |file: &Path| {
        let name = file.strip_prefix(".").unwrap_or(file).display().to_string();
        let bytes = read(file).with_context(|| format!("cannot read {name}"))?;
        named(name.clone(), &adl_text::decode(name, bytes)?)
    };
    files.iter().map(|file| load(file)).collect()
}

fn named(name: String, text: &str) -> Result<Named> {
    let case = Case::parse(text).with_context(|| format!("{name} is not a valid case"))?;
    Ok(Named { name, case })
}
