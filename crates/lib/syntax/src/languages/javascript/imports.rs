//! JavaScript and TypeScript: files, `package.json`, workspaces and path aliases.

use adl_ecosystems::known::npm::NPM;
use adl_text::paths::child;
use bstr::ByteSlice;

use super::tsconfig;
use crate::imports::{ImportSite, Resolution, Resolver, is_listed, is_within, join};

pub(super) static RESOLVER: Resolver = Resolver {
    ecosystem: &NPM,
    is_standard,
    resolve,
    pattern: r#"(from|import|require|declare module) ?\(?['"][^.'"][^'"]*"#,
    module_in: |found| found.rsplit(['\'', '"']).next().unwrap_or_default(),
    also_searched: &["vue", "svelte"],
};

const BUILTINS: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel \
    dns domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline \
    repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib";
const PREFIXED_BUILTINS: &str = "test sqlite sea quic";
/// Modules that the program running the code provides.
const HOSTED: &str = "bun vscode k6";
#[rustfmt::skip]
const ENDINGS: [&str; 19] = [
    "", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json", ".vue", ".svelte", ".node", ".coffee",
    ".ios.js", ".ios.tsx", ".web.ts", ".web.tsx",
];

fn is_standard(module: &str) -> bool {
    let top = |name: &'_ str| name.split('/').next().unwrap_or_default().to_owned();
    match module.split_once(':') {
        Some(("node", name)) => {
            is_listed(BUILTINS, &top(name)) || is_listed(PREFIXED_BUILTINS, &top(name))
        }
        // A URL, or another runtime's or a bundler's scheme.
        Some(_) => true,
        None => is_listed(BUILTINS, &top(module)) || is_listed(HOSTED, &top(module)),
    }
}

fn resolve(site: &ImportSite) -> Resolution {
    let module = site.module().split('?').next().unwrap_or_default();
    if module.starts_with("node:") {
        return Resolution::Missing("is not one of Node's modules".into());
    }
    if module.contains('!') || module.starts_with('/') {
        return Resolution::Unsure("a bundler or a server resolves it".into());
    }
    if is_within(module, ".", "/") || is_within(module, "..", "/") {
        return match join(site.folder(), module) {
            Some(path) => file(site, &[path]),
            None => Resolution::Unsure("it lies outside the repository".into()),
        };
    }
    let package = package_of(module);
    let types = format!("@types/{}", package.trim_start_matches('@').replace('/', "__"));
    let manifests = site.manifests();
    if manifests.iter().any(|manifest| {
        manifest.dependencies.contains(package)
            || manifest.dependencies.contains(&types)
            || manifest.names == [package]
    }) {
        return Resolution::Found;
    }
    let aliases = tsconfig::expand(site, module);
    if aliases.by_name.iter().chain(&aliases.by_default).any(|path| exists(site, path))
        || site.all_manifests().iter().any(|manifest| manifest.names == [package])
    {
        return Resolution::Found;
    }
    if !aliases.by_name.is_empty() {
        return file(site, &aliases.by_name);
    }
    let is_known = |known: &str| {
        package_of(known) == package
            || known.strip_prefix('*').is_some_and(|ending| module.ends_with(ending))
    };
    if module.starts_with(['~', '#', '$'])
        || ["@/", "@theme", "@site/"].iter().any(|alias| module.starts_with(alias))
    {
        Resolution::Unsure("it is an alias that no tsconfig.json defines".into())
    } else if site.is_imported(is_known) {
        Resolution::Found
    } else if let Some(config) = config_naming(site, package) {
        Resolution::Unsure(format!("{config} may define it"))
    } else {
        site.undeclared(&manifests)
    }
}

/// `@scope/name` or `name`, without the path inside the package.
fn package_of(module: &str) -> &str {
    module
        .match_indices('/')
        .nth(usize::from(module.starts_with('@')))
        .map_or(module, |(end, _)| &module[..end])
}

fn exists(site: &ImportSite, path: &str) -> bool {
    // TypeScript imports a source by the name of what it compiles to.
    let compiled =
        [".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|ending| path.strip_suffix(ending));
    let sources = compiled.into_iter().flat_map(|stem| {
        [".ts", ".tsx", ".mts", ".cts", ".d.ts", ".d.mts", ".d.cts", ".jsx"]
            .map(|ending| format!("{stem}{ending}"))
    });
    let index = child(path, "index");
    let spellings =
        ENDINGS.iter().flat_map(|ending| [format!("{path}{ending}"), format!("{index}{ending}")]);
    spellings
        .chain(sources)
        .chain([child(path, "package.json")])
        .any(|candidate| site.project.exists(&candidate))
}

fn file(site: &ImportSite, paths: &[String]) -> Resolution {
    let is_generated = |path: &String| {
        path.split('/').any(|part| {
            part.starts_with(['$', '+'])
                || matches!(part, "node_modules" | "generated" | "__generated__")
        })
    };
    if paths.iter().any(|path| exists(site, path)) {
        Resolution::Found
    } else if paths.iter().any(is_generated) {
        Resolution::Unsure("a build may create it".into())
    } else {
        let spellings = |path| ["", ".js", ".ts", "/index.js"].map(|end| format!("{path}{end}"));
        site.missing_file(&paths.iter().flat_map(spellings).collect::<Vec<_>>())
    }
}

/// A bundler's config or an import map, above the file, that names the package.
fn config_naming(site: &ImportSite, package: &str) -> Option<String> {
    let is_config = |name: &str| {
        name.contains(".config.") || name.starts_with("deno.") || name.starts_with("import_map")
    };
    let quoted = [format!("'{package}"), format!("\"{package}"), format!(" {package}:")];
    let names_it = |text: Vec<u8>| quoted.iter().any(|name| text.contains_str(name));
    let mut configs = site.files_above(is_config).into_iter().filter(|path| path != site.path);
    configs.find(|path| site.project.read(path).is_some_and(names_it))
}
