//! Path aliases from `tsconfig.json`, `jsconfig.json` and the `imports` of `package.json`.

use std::collections::BTreeMap;

use adl_ecosystems::manifests::Files;
use adl_text::paths::{child, folder_of, folders_above};
use serde::Deserialize;

use super::join;
use crate::snapshot::Snapshot;

/// Bounds a cycle of `extends`.
const MAX_CONFIGS: usize = 30;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    extends: Option<Targets>,
    compiler_options: Options,
    imports: BTreeMap<String, Targets>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    base_url: Option<String>,
    paths: BTreeMap<String, Targets>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Targets {
    One(String),
    Many(Vec<Targets>),
    ByCondition(BTreeMap<String, Targets>),
}

impl Targets {
    fn all(&self) -> Vec<&str> {
        match self {
            Self::One(target) => vec![target],
            Self::Many(targets) => targets.iter().flat_map(Self::all).collect(),
            Self::ByCondition(targets) => targets.values().flat_map(Self::all).collect(),
        }
    }
}

/// The paths that a module's name may stand for.
#[derive(Default)]
pub(super) struct Aliases {
    /// Through an alias that was made for such names, so one of them must exist.
    pub by_name: Vec<String>,
    /// Through `baseUrl` or `*`, which every package's name matches as well.
    pub by_default: Vec<String>,
}

pub(super) fn expand(snapshot: &Snapshot, importer: &str, module: &str) -> Aliases {
    let is_config = |name: &String| match module.starts_with('#') {
        true if name == "package.json" => true,
        _ => {
            (name.starts_with("tsconfig") || name.starts_with("jsconfig"))
                && name.ends_with(".json")
        }
    };
    let mut paths: Vec<String> = folders_above(importer)
        .flat_map(|folder| {
            snapshot
                .names_in(folder)
                .into_iter()
                .filter(is_config)
                .map(move |name| child(folder, &name))
        })
        .collect();
    let mut configs = Vec::new();
    for index in 0..MAX_CONFIGS {
        let Some(path) = paths.get(index).cloned() else { break };
        let Some(config) = read(snapshot, &path) else { continue };
        let folder = folder_of(&path).to_owned();
        let parents = config.extends.iter().flat_map(Targets::all).filter_map(|parent| {
            join(&folder, &format!("{}.json", parent.trim_end_matches(".json")))
        });
        let parents: Vec<String> = parents.filter(|parent| !paths.contains(parent)).collect();
        paths.extend(parents);
        configs.push((folder, config));
    }
    let base_of = |(folder, config): &(String, Config)| {
        join(folder, config.compiler_options.base_url.as_ref()?)
    };
    let bases: Vec<String> = configs.iter().filter_map(base_of).collect();
    let by_default = bases.iter().filter_map(|base| join(base, module)).collect();
    let mut aliases = Aliases { by_name: Vec::new(), by_default };
    for (folder, config) in &configs {
        for (pattern, targets) in config.compiler_options.paths.iter().chain(&config.imports) {
            let Some(matched) = fill(pattern, module) else { continue };
            let list = if pattern == "*" { &mut aliases.by_default } else { &mut aliases.by_name };
            for target in targets.all() {
                // `paths` start at the `baseUrl`, which another file of the chain may set.
                let starts = bases.iter().chain([folder]);
                list.extend(
                    starts.filter_map(|start| join(start, &target.replacen('*', matched, 1))),
                );
            }
        }
    }
    aliases
}

fn read(snapshot: &Snapshot, path: &str) -> Option<Config> {
    let bytes = snapshot.read(path)?;
    serde_json::from_str(&adl_syntax::relax_json(
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'),
    ))
    .ok()
}

/// What the `*` in `pattern` stands for, if `module` matches it.
fn fill<'a>(pattern: &str, module: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((head, tail)) => module.strip_prefix(head)?.strip_suffix(tail),
        None => (pattern == module).then_some(""),
    }
}
