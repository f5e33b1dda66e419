//! Python, with pip, uv, Poetry, PDM or Pipenv.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use adl_text::paths::{folder_of, name_of};
use toml::{Table, Value};

use crate::commands::{Commands, Top};
use crate::ecosystem::{Ecosystem, Variables};
use crate::manifest::{Manifest, Read, string_literals};

#[rustfmt::skip]
pub static PYTHON: Ecosystem = Ecosystem {
    extensions: &["py", "pyi"],
    manifests: &[
        "requirements*.txt", "*requirements.txt", "requirements*.in", "*requirements.in",
        "constraints.txt", "pyproject.toml", "setup.py", "setup.cfg", "pipfile",
    ],
    lock_files: &["poetry.lock", "pipfile.lock", "uv.lock", "pdm.lock", "pixi.lock", "pylock.toml"],
    settings: &["pip.conf", "uv.toml"],
    reader,
    manifest_folder: Some("requirements"),
    check_config: &[
        "pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "noxfile.py", "conftest.py",
        ".coveragerc*", ".flake8*", "ruff.toml", ".ruff.toml", "mypy.ini", ".mypy.ini", ".pylintrc*",
        "pylintrc*", "pyrightconfig.json",
    ],
    generated_files: &["*_pb2.py", "*_pb2.pyi", "*_pb2_grpc.py"],
    generated_folders: &["__pycache__"],
    test_files: &["conftest.py", "tests.py", "test.py", "*_test.py", "*_tests.py"],
    is_test: |_, name| name.starts_with("test_") && name.ends_with(".py"),
    entry_files: &["__init__.*"],
    home_caches: &[".local/share/uv/python"],
    system_caches: &["pip", "pypoetry/artifacts", "pypoetry/cache", "uv"],
    point_at_clone,
    detect,
    ..Ecosystem::named("python")
};

fn reader(name: &str) -> Option<Read> {
    match name {
        "pyproject.toml" | "pipfile" => Some(read_toml),
        "setup.cfg" => Some(read_setup_cfg),
        "setup.py" => Some(read_setup_py),
        _ if name.contains("requirements") && (name.ends_with(".txt") || name.ends_with(".in")) => {
            Some(read_requirements)
        }
        _ => None,
    }
}

/// The distribution that a requirement such as `requests[socks] >= 2` names.
fn distribution(requirement: &str) -> Option<String> {
    let requirement = requirement.rsplit("#egg=").next()?.trim();
    let end = requirement
        .find(|c: char| !(c.is_ascii_alphanumeric() || "-_.".contains(c)))
        .unwrap_or(requirement.len());
    let (name, rest) = requirement.split_at(end);
    let is_requirement =
        rest.trim_start().chars().next().is_none_or(|next| "[(<>=!~;@#\\".contains(next));
    (is_requirement && name.starts_with(|c: char| c.is_ascii_alphanumeric()))
        .then(|| name.to_owned())
}

fn read_requirements(text: &str, manifest: &mut Manifest) -> Option<()> {
    manifest.dependencies.extend(text.lines().filter_map(distribution));
    Some(())
}

/// Every packaging tool has tables of its own, but all put "dependenc", "packages" or "requires" in their names.
fn read_toml(text: &str, manifest: &mut Manifest) -> Option<()> {
    let root: Table = text.parse().ok()?;
    let project = root.get("project").or_else(|| root.get("tool")?.get("poetry"));
    manifest
        .names
        .extend(project.and_then(|project| project.get("name")?.as_str()).map(str::to_owned));
    let mut pending: Vec<(&str, &Value)> =
        root.iter().map(|(key, value)| (key.as_str(), value)).collect();
    while let Some((key, value)) = pending.pop() {
        let declares =
            key.contains("dependenc") || matches!(key, "requires" | "packages" | "dev-packages");
        match value {
            Value::Table(table) if declares && key != "dependency-metadata" => {
                for (name, entry) in table.iter().filter(|(name, _)| *name != "python") {
                    match entry {
                        Value::Array(group) if group.iter().any(Value::is_str) => {
                            pending.push((key, entry))
                        }
                        _ => manifest.dependencies.extend([name.clone()]),
                    }
                }
            }
            Value::Table(table) if !matches!(key, "setuptools" | "build") => {
                pending.extend(table.iter().map(|(key, value)| (key.as_str(), value)))
            }
            Value::Array(list) if declares => manifest
                .dependencies
                .extend(list.iter().filter_map(Value::as_str).filter_map(distribution)),
            _ => {}
        }
    }
    Some(())
}

fn read_setup_cfg(text: &str, manifest: &mut Manifest) -> Option<()> {
    let (mut section, mut key) = ("", "");
    for line in text.lines() {
        let mut value = line;
        if line.starts_with('[') {
            section = line;
        } else if let Some(pair) = line.split_once('=').filter(|_| !line.starts_with([' ', '\t'])) {
            (key, value) = pair;
        }
        if section.contains("extras_require")
            || section.starts_with("[options]") && key.contains("require")
        {
            manifest.dependencies.extend(distribution(value));
        }
    }
    Some(())
}

/// Takes the strings in each bracket that opens on a line about requirements.
fn read_setup_py(text: &str, manifest: &mut Manifest) -> Option<()> {
    let mut depth = 0_usize;
    for line in text.lines() {
        let lower = line.to_ascii_lowercase();
        if depth == 0 && !lower.contains("require") && !lower.contains("deps") {
            continue;
        }
        manifest.dependencies.extend(
            string_literals(line).filter_map(distribution).filter(|name| !name.ends_with(".txt")),
        );
        depth = (depth + line.matches(['[', '{']).count())
            .saturating_sub(line.matches([']', '}']).count());
    }
    Some(())
}

/// An editable install points at the user's checkout, and `PYTHONPATH` is searched before it.
fn point_at_clone(variables: &mut Variables, clone: &Path, sources: &[String]) {
    let is_project =
        |path: &&String| ["pyproject.toml", "setup.py", "setup.cfg"].contains(&name_of(path));
    let projects: BTreeSet<PathBuf> =
        sources.iter().filter(is_project).map(|path| clone.join(folder_of(path))).collect();
    if projects.is_empty() {
        return;
    }
    let holds_packages = |folder: &PathBuf| folder.is_dir() && !folder.join("__init__.py").exists();
    let roots = projects.into_iter().flat_map(|project| {
        let inner = ["src", "lib", "python"].map(|name| project.join(name));
        inner.into_iter().filter(holds_packages).chain([project])
    });
    let passed = variables.remove(OsStr::new("PYTHONPATH"));
    let all = roots.chain(passed.iter().flat_map(env::split_paths));
    variables.extend(env::join_paths(all).map(|list| ("PYTHONPATH".into(), list)));
}

fn detect(top: &Top) -> Option<Commands> {
    let project = top.text("pyproject.toml");
    let is_package = project.contains("[project]") || top.has("setup.py");
    let uses_ruff = project.contains("[tool.ruff") || top.has("ruff.toml");
    let (on_runner, setup, run) = if top.has("uv.lock") {
        (Some("pipx install uv"), "uv sync --frozen".to_owned(), "uv run --frozen ")
    } else if top.has("poetry.lock") {
        (Some("pipx install poetry"), "poetry install".to_owned(), "poetry run ")
    } else {
        let lists =
            ["requirements.txt", "requirements-dev.txt"].into_iter().filter(|name| top.has(name));
        let mut wanted: Vec<String> = lists.map(|name| format!("-r {name}")).collect();
        wanted.extend(is_package.then(|| "-e .".into()));
        if wanted.is_empty() {
            return None;
        }
        wanted.extend(uses_ruff.then(|| "ruff".into()));
        let install = format!(".venv/bin/pip install --quiet {} pytest", wanted.join(" "));
        (None, format!("python3 -m venv .venv && {install}"), ".venv/bin/")
    };
    let format = uses_ruff.then(|| format!("{run}ruff format"));
    let test = Some(format!("{run}pytest"));
    Some(Commands { on_runner, setup: Some(setup), format, test })
}
