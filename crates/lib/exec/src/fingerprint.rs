//! A digest of everything but the commit that decides what a command does.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::Scratch;
use crate::environment;
use crate::toolchains::Toolchains;

/// Below a toolchain's folder: where its programs, versions and packages are listed.
const LISTINGS: [&str; 8] = [
    "",
    "bin",
    "toolchains/*/bin",
    "versions",
    "*/site-packages",
    "lib/*/site-packages",
    "lib/node_modules",
    "versions/*/lib/*/site-packages",
];
/// The same for the system's own packages.
const SYSTEM_LISTINGS: [&str; 4] =
    ["/usr/bin", "/usr/local/bin", "/usr/lib/python3/dist-packages", "/usr/local/lib/*/*"];

impl Scratch {
    /// Covers `setup`, the sandbox, the variables and the installed toolchains.
    pub fn fingerprint(&self, scripts: &[&str]) -> String {
        let (config, same_everywhere) = (&self.config, Path::new("/"));
        let mut toolchains = Toolchains::find(&self.users_home, &self.private, &self.tree);
        let words = scripts.iter().flat_map(|script| script.split_whitespace());
        words.filter_map(|word| self.users_path(word)).for_each(|it| _ = toolchains.add_named(&it));
        let granted = config.sandbox.read.iter().filter_map(|path| self.users_path(path));
        let mut parts = vec![format!(
            "{:?}",
            (
                (&config.setup, &config.cache, &config.builds, &config.sandbox, &self.confinement),
                environment::allowed(same_everywhere, same_everywhere),
                environment::inherited(config.sandbox.env.iter().map(String::as_str)),
                &toolchains.variables,
            )
        )];
        let roots: Vec<PathBuf> = toolchains.readable.into_iter().chain(granted).collect();
        parts.extend(roots.iter().map(|root| stamp(root)));
        let own = roots.iter().flat_map(|root| LISTINGS.map(|below| folders(root, below)));
        let system = SYSTEM_LISTINGS.map(|path| folders(same_everywhere, path));
        let listed = own.chain(system).flatten().flat_map(|folder| entries(&folder));
        parts.extend(listed.filter(|path| !comes_and_goes(path)).map(|path| stamp(&path)));
        adl_text::digest(parts)
    }
}

/// A folder's own time moves whenever a program puts a lock or a cache in it, so it is left out.
fn stamp(path: &Path) -> String {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file);
    format!("{path:?} {:?}", file.map(|it| (it.len(), it.mtime(), it.mtime_nsec())))
}

fn comes_and_goes(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".") || name == b"__pycache__"
}

fn folders(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let steps = pattern.split('/').filter(|step| !step.is_empty());
    steps.fold(vec![root.to_owned()], |found, step| match step {
        "*" => found.iter().flat_map(|folder| entries(folder)).collect(),
        name => found.iter().map(|folder| folder.join(name)).collect(),
    })
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<PathBuf> = listing.map(|entry| entry.path()).collect();
    entries.sort();
    entries
}
