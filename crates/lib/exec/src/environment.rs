//! The variables that commands get: an allow-list, and what points them at the clone.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use adl_ecosystems::Class;
use adl_git::TreeEntry;

pub(crate) type Variables = BTreeMap<OsString, OsString>;

/// Who and where the user is, and which version of a toolchain is wanted.
const INHERITED: [&str; 21] = [
    "CC",
    "CGO_ENABLED",
    "CXX",
    adl_host::CI_MARKER,
    "GOTOOLCHAIN",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_COLLATE",
    "LC_CTYPE",
    "LC_MESSAGES",
    "LOGNAME",
    "NO_PROXY",
    "PYENV_VERSION",
    "RBENV_VERSION",
    "RUSTUP_TOOLCHAIN",
    "SHELL",
    "TERM",
    "TZ",
    "USER",
    "no_proxy",
];
/// Inherited unless they hold a login.
const PROXIES: [&str; 6] =
    ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "all_proxy", "http_proxy", "https_proxy"];

/// The allow-list, with the private home and temporary folder in place of the user's.
pub(crate) fn allowed(home: &Path, temp: &Path) -> Variables {
    let has_no_login = |name: &&str| env::var(name).is_ok_and(|address| !address.contains('@'));
    let mut variables =
        inherited(INHERITED.into_iter().chain(PROXIES.into_iter().filter(has_no_login)));
    // What `setup` installs globally lands in the private home, and is found there.
    let installed = [".local/bin", ".cargo/bin", "go/bin"].map(|folder| home.join(folder));
    let path = env::var_os("PATH").unwrap_or_default();
    let searched = env::join_paths(installed.into_iter().chain(env::split_paths(&path)));
    // Java reads neither HOME nor TMPDIR.
    let java =
        format!("-Duser.home=\"{}\" -Djava.io.tmpdir=\"{}\"", home.display(), temp.display());
    let own: [(&str, OsString); 10] = [
        ("HOME", home.into()),
        ("TMPDIR", temp.into()),
        ("PATH", searched.unwrap_or(path)),
        ("JAVA_TOOL_OPTIONS", java.into()),
        // Or its read-only cache would stop `rm -r` on the clones.
        ("GOFLAGS", "-modcacherw".into()),
        ("NPM_CONFIG_PREFIX", home.join(".local").into()),
        ("POETRY_VIRTUALENVS_IN_PROJECT", "true".into()),
        // Keeps test runners from watching for changes or writing new snapshots.
        ("CI", "true".into()),
        ("GIT_TERMINAL_PROMPT", "0".into()),
        ("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring".into()),
    ];
    variables.extend(own.map(|(name, value)| (name.into(), value)));
    variables
}

/// Those of the names that are set, with their values.
pub(crate) fn inherited<'a>(names: impl IntoIterator<Item = &'a str>) -> Variables {
    let with_value =
        |name: &str| Some((name.into(), env::var_os(name).filter(|value| !value.is_empty())?));
    names.into_iter().filter_map(with_value).collect()
}

/// Makes commands load the clone's code, and never the user's checkout or its build output.
pub(crate) fn point_at_clone(variables: &mut Variables, tree: &Path, entries: &[TreeEntry]) {
    // Cargo's own config can name a shared folder, where the user's build would look fresh.
    if entries.iter().any(|entry| entry.path == "Cargo.toml") {
        variables.insert("CARGO_TARGET_DIR".into(), tree.join("target").into());
    }
    let projects = python_roots(tree, entries);
    if !projects.is_empty() {
        let passed = variables.remove(&OsString::from("PYTHONPATH"));
        let all = projects.into_iter().chain(passed.iter().flat_map(env::split_paths));
        variables.extend(env::join_paths(all).map(|list| ("PYTHONPATH".into(), list)));
    }
}

/// An editable install points at the user's checkout, and `PYTHONPATH` is searched before it.
fn python_roots(tree: &Path, entries: &[TreeEntry]) -> Vec<PathBuf> {
    let project = |entry: &TreeEntry| {
        let path = entry.path.to_string();
        let (folder, name) = adl_text::paths::split(&path);
        let is_project = ["pyproject.toml", "setup.py", "setup.cfg"].contains(&name);
        (is_project && adl_ecosystems::by_convention(&path) == Class::Src)
            .then(|| tree.join(folder))
    };
    let mut projects: Vec<PathBuf> = entries.iter().filter_map(project).collect();
    projects.sort();
    projects.dedup();
    let holds_packages = |folder: &PathBuf| folder.is_dir() && !folder.join("__init__.py").exists();
    let roots = |project: PathBuf| {
        let inner = ["src", "lib", "python"].map(|name| project.join(name));
        inner.into_iter().filter(holds_packages).chain([project])
    };
    projects.into_iter().flat_map(roots).collect()
}
