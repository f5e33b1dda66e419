//! `pyproject.toml`, requirements files, `Pipfile`, `setup.cfg` and `setup.py`.

use toml::{Table, Value};

use crate::manifests::{Manifest, Read, string_literals};

pub(crate) fn reader(name: &str) -> Option<Read> {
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
