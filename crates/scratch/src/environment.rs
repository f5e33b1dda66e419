//! Makes commands load the clone's code, and never the user's checkout or its build output.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use adl_classify::Class;
use adl_git::TreeEntry;

pub(crate) fn point_at_clone(command: &mut Command, tree: &Path, entries: &[TreeEntry]) {
    // `CI` keeps test runners from watching for changes or writing new snapshots.
    command.envs([("CI", "true"), ("NO_COLOR", "1")]).env("PWD", tree);
    // Nor do gh and git find the user's saved logins.
    command.env("GH_CONFIG_DIR", tree.join(".git/gh")).env("GIT_TERMINAL_PROMPT", "0");
    command
        .env("GIT_CONFIG_COUNT", "1")
        .envs([("GIT_CONFIG_KEY_0", "credential.helper"), ("GIT_CONFIG_VALUE_0", "")]);
    for shared_output in ["CARGO_TARGET_DIR", "PYTHONPYCACHEPREFIX", "UV_PROJECT_ENVIRONMENT"] {
        command.env_remove(shared_output);
    }
    // Cargo's own config can name a shared folder too, where the user's build would look fresh.
    if entries.iter().any(|entry| entry.path == "Cargo.toml") {
        command.env("CARGO_TARGET_DIR", tree.join("target"));
    }
    let projects = python_roots(tree, entries);
    if !projects.is_empty() {
        let inherited = env::var_os("PYTHONPATH").filter(|list| !list.is_empty());
        let all = projects.into_iter().chain(inherited.iter().flat_map(env::split_paths));
        command.envs(env::join_paths(all).map(|list| ("PYTHONPATH", list)));
    }
}

/// An editable install points at the user's checkout, and `PYTHONPATH` is searched before it.
fn python_roots(tree: &Path, entries: &[TreeEntry]) -> Vec<PathBuf> {
    let project = |entry: &TreeEntry| {
        let path = entry.path.to_string();
        let (folder, name) = adl_paths::split(&path);
        let is_project = ["pyproject.toml", "setup.py", "setup.cfg"].contains(&name);
        (is_project && adl_classify::by_convention(&path) == Class::Source)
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
