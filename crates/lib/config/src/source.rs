//! Finds the repository's own config files.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use adl_git::Repo;
use adl_host::variable;
use anyhow::{Context, Result, bail, ensure};

use crate::Config;

pub const DIRECTORY: &str = ".autonomous-dev-loop";
const MOST_BYTES: usize = 1 << 20;

/// The config folder's name inside the repository, which no patch may touch.
pub fn directory_in_repository() -> String {
    variable("ADL_CONFIG_PATH").map_or(DIRECTORY.into(), |path| path.trim_matches('/').into())
}

pub(crate) fn open(repo: &Repo) -> Result<Config> {
    match variable("ADL_CONFIG_DIR") {
        Some(folder) => {
            let absolute = Path::new(&folder).is_absolute();
            ensure!(absolute, "ADL_CONFIG_DIR must be an absolute path, not {folder}");
            Config::of_folder(Path::new(&folder))
        }
        None => from_default_branch(repo),
    }
}

impl Config {
    pub fn of_folder(folder: &Path) -> Result<Self> {
        let mut config = Self { files: BTreeMap::new(), origin: format!("{}/", folder.display()) };
        let unreadable = || format!("cannot read the config folder {}", folder.display());
        for entry in std::fs::read_dir(folder).with_context(unreadable)? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if path.is_file() {
                let read = || read_bounded(&path).with_context(|| format!("cannot read {name}"));
                config.add(&name, read)?;
            }
        }
        Ok(config)
    }

    fn add(&mut self, name: &str, read: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        // People spell a name in several ways, and ignoring one would drop a safeguard.
        let known = name.to_lowercase().replace(".yml", ".yaml").replace('_', "-");
        let is_config = [".yaml", ".json", ".md"].iter().any(|ending| known.ends_with(ending));
        if name.starts_with('.') {
            return Ok(());
        }
        crate::files::check_name(&self.origin, &known)?;
        if !is_config {
            return Ok(());
        }
        let (bytes, origin) = (read()?, &self.origin);
        ensure!(bytes.len() <= MOST_BYTES, "{origin}{name} is over the limit of 1 MiB");
        let text = adl_text::decode(format_args!("{origin}{name}"), bytes)?;
        if self.files.insert(known.clone(), text).is_some() {
            bail!("{origin} holds {known} under two spellings; keep one");
        }
        Ok(())
    }
}

fn read_bounded(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

fn from_default_branch(repo: &Repo) -> Result<Config> {
    let branch = match repo.default_branch() {
        Ok(Some(branch)) => branch,
        Err(error) if !adl_git::is_outside_repository(&error) => return Err(error),
        _ => return Ok(Config::default()),
    };
    let (mut objects, directory) = (repo.objects()?, directory_in_repository());
    let mut config = Config { files: BTreeMap::new(), origin: format!("{directory}/") };
    for entry in objects.folder(format!("{}:{directory}", branch.commit))? {
        let name = entry.path.to_string();
        config.add(&name, || {
            ensure!(
                entry.is_regular(),
                "{directory}/{name} is not a plain file; no link is followed"
            );
            Ok(objects.read(&entry.id)?.context("git lacks a config file")?.bytes)
        })?;
    }
    Ok(config)
}
