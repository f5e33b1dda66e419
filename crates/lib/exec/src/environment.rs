//! The variables that commands get: an allow-list, and what points them at the clone.

use std::env;
use std::ffi::OsString;
use std::path::Path;

pub(crate) use adl_ecosystems::Variables;
use adl_ecosystems::{Class, ECOSYSTEMS, by_convention};
use adl_git::TreeEntry;

/// Who and where the user is, and which version of a toolchain is wanted.
const INHERITED: [&str; 22] = [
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
    "RUST_BACKTRACE",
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
    let paths = entries.iter().map(|entry| entry.path.to_string());
    let sources: Vec<String> = paths.filter(|path| by_convention(path) == Class::Src).collect();
    for ecosystem in ECOSYSTEMS {
        (ecosystem.point_at_clone)(variables, tree, &sources);
    }
}
