//! JavaScript and TypeScript, with npm, pnpm, Yarn, Bun or Deno.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::commands::{Commands, Top};
use crate::ecosystem::Ecosystem;
use crate::manifest::Manifest;

#[rustfmt::skip]
pub static NPM: Ecosystem = Ecosystem {
    extensions: &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"],
    manifests: &["package.json", "pnpm-workspace.yaml", "deno.json", "deno.jsonc"],
    lock_files: &[
        "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
        "bun.lockb", "deno.lock",
    ],
    settings: &[".npmrc", ".yarnrc*", ".pnpmfile.cjs", "bunfig.toml"],
    reader: |name| (name == "package.json").then_some(read),
    check_config: &[
        "jest.config.*", "jest.setup.*", "vite.config.*", "vitest.config.*", "vitest.workspace.*", "vitest.setup.*",
        ".mocharc*", "karma.conf.*", "ava.config.*", "playwright.config.*", "cypress.config.*",
        ".nycrc*", ".c8rc*", ".taprc*", ".eslintrc*", ".eslintignore", "eslint.config.*", "biome.json*",
        ".oxlintrc*", ".prettierrc*", ".prettierignore", "prettier.config.*", ".stylelintrc*",
        "tslint.json", "tsconfig.*json", "jsconfig.*json", ".husky/",
    ],
    generated_files: &[
        "*.min.js", "*.min.mjs", "*.min.css", "*.js.map", "*.mjs.map", "*.css.map", "*.d.ts.map",
        "*_pb.js", "*_pb.ts", "*_pb.d.ts", "*.gen.ts",
    ],
    generated_folders: &["node_modules", ".yarn"],
    test_files: &["test.js", "test.ts", "*_test.js", "*_test.ts", "*.test-d.*", "*.e2e-spec.*", "*.cy.*"],
    test_folders: &["__tests__", "__snapshots__", "__mocks__", "__fixtures__", "cypress"],
    entry_files: &["index.*", "mod.ts", "package.json"],
    home_caches: &[
        ".bun/install/cache", ".local/share/pnpm/store", ".npm/_cacache", ".yarn/berry/cache",
        "Library/pnpm/store",
    ],
    system_caches: &["Cypress", "Yarn", "deno", "ms-playwright", "node/corepack", "pnpm", "yarn"],
    detect,
    ..Ecosystem::named("node")
};

type Names = BTreeMap<String, IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    name: Option<String>,
    r#type: Option<String>,
    dependencies: Names,
    dev_dependencies: Names,
    peer_dependencies: Names,
    optional_dependencies: Names,
}

fn read(text: &str, manifest: &mut Manifest) -> Option<()> {
    let package: Package = serde_json::from_str(text).ok()?;
    let kinds = [
        package.dependencies,
        package.dev_dependencies,
        package.peer_dependencies,
        package.optional_dependencies,
    ];
    manifest.dependencies.extend(kinds.into_iter().flat_map(Names::into_keys));
    manifest.names.extend(package.name);
    manifest.module_type = package.r#type;
    Some(())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tooling {
    scripts: Scripts,
    dev_dependencies: Names,
}

#[derive(Default, Deserialize)]
struct Scripts {
    test: Option<String>,
}

fn detect(top: &Top) -> Option<Commands> {
    let package: Tooling = serde_json::from_str(&top.text("package.json")).ok()?;
    let (manager, on_runner, setup) = if top.has("pnpm-lock.yaml") {
        ("pnpm", Some("npm install --global pnpm"), "pnpm install --frozen-lockfile")
    } else if top.has("bun.lock") || top.has("bun.lockb") {
        ("bun", Some("npm install --global bun"), "bun install --frozen-lockfile")
    } else if top.has(".yarnrc.yml") {
        (
            "yarn",
            Some("corepack enable --install-directory ~/.local/bin"),
            "yarn install --immutable",
        )
    } else if top.has("yarn.lock") {
        ("yarn", None, "yarn install --frozen-lockfile")
    } else if top.has("package-lock.json") {
        ("npm", None, "npm ci")
    } else {
        ("npm", None, "npm install --no-package-lock")
    };
    let format = package.dev_dependencies.get("prettier").map(|_| "npx prettier --write .".into());
    // `npm init` writes a test script that only fails.
    let test = package.scripts.test.filter(|script| !script.contains("no test specified"));
    let test = test.map(|_| format!("{manager} run test"));
    let is_used = test.is_some() || format.is_some();
    is_used.then(|| Commands { on_runner, setup: Some(setup.into()), format, test })
}
