//! Path aliases from `tsconfig.json`, `jsconfig.json` and the `imports` of `package.json`.

use std::collections::BTreeMap;

use adl_text::paths::folder_of;
use serde::Deserialize;

use crate::data::relax_json;
use crate::imports::{ImportSite, join};
use crate::parse::decode;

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

pub(super) fn expand(site: &ImportSite, module: &str) -> Aliases {
    let mut paths = site.files_above(|name| {
        let is_for_compiler = name.starts_with("tsconfig") || name.starts_with("jsconfig");
        (is_for_compiler && name.ends_with(".json"))
            || (module.starts_with('#') && name == "package.json")
    });
    let mut configs = Vec::new();
    for index in 0..MAX_CONFIGS {
        let Some(path) = paths.get(index).cloned() else { break };
        let Some(config) = read(site, &path) else { continue };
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

fn read(site: &ImportSite, path: &str) -> Option<Config> {
    let bytes = site.project.read(path)?;
    serde_json::from_str(&relax_json(&decode(&bytes).ok()?)).ok()
}

/// What the `*` in `pattern` stands for, if `module` matches it.
fn fill<'a>(pattern: &str, module: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((head, tail)) => module.strip_prefix(head)?.strip_suffix(tail),
        None => (pattern == module).then_some(""),
    }
}
