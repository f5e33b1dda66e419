//! Guesses a repository's setup, format and test commands from the files at its top.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

/// The commands of one ecosystem.
#[derive(Default)]
struct Toolchain {
    name: &'static str,
    /// Installs a program that GitHub's runners lack.
    on_runner: Option<&'static str>,
    setup: Option<String>,
    format: Option<String>,
    test: Option<String>,
}

struct Top<'a>(&'a Path);

impl Top<'_> {
    fn has(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    fn text(&self, name: &str) -> String {
        let text = fs::read_to_string(self.0.join(name)).unwrap_or_default();
        text.trim_start_matches('\u{feff}').to_owned()
    }

    fn has_ending(&self, endings: &[&str]) -> bool {
        let mut names = fs::read_dir(self.0).into_iter().flatten().flatten();
        names.any(|entry| {
            entry.path().extension().is_some_and(|own| endings.iter().any(|e| own == *e))
        })
    }
}

/// The text of `review-evidence.yaml`, and whether it holds a check.
pub fn review_evidence(top: &Path, for_actions: bool) -> (String, bool) {
    let top = Top(top);
    let mut found: Vec<Toolchain> =
        [rust, node, python, go, jvm, dotnet].iter().filter_map(|detect| detect(&top)).collect();
    if found.iter().all(|toolchain| toolchain.test.is_none()) {
        found.extend(make(&top));
    }
    let installs = found.iter().filter_map(|toolchain| toolchain.on_runner.filter(|_| for_actions));
    let installs =
        installs.map(|install| format!("if [ -n \"$GITHUB_ACTIONS\" ]; then {install}; fi"));
    let setup: Vec<String> = installs.chain(found.iter().filter_map(|t| t.setup.clone())).collect();
    let format: Vec<String> = found.iter().filter_map(|t| t.format.clone()).collect();

    let mut text = String::from("# What adl runs on each change, in a separate clone.\n");
    for (key, commands) in [("setup", setup), ("format", format)] {
        if !commands.is_empty() {
            text += &format!("{key}: {}\n", commands.join(" && "));
        }
    }
    let check = |toolchain: &Toolchain| {
        let (name, test) = (toolchain.name, toolchain.test.as_ref()?);
        Some(format!("  {name}:\n    command: {test}\n    timeout_seconds: 900\n"))
    };
    let checks: String = found.iter().filter_map(check).collect();
    let example = "  # test:\n  #   command: ./run-tests\n";
    text += &format!("checks:\n{}", if checks.is_empty() { example } else { &checks });
    (text, !checks.is_empty())
}

fn commands(name: &'static str, format: Option<&str>, test: &str) -> Toolchain {
    let (format, test) = (format.map(String::from), Some(test.to_owned()));
    Toolchain { name, format, test, ..Toolchain::default() }
}

fn rust(top: &Top) -> Option<Toolchain> {
    top.has("Cargo.toml")
        .then(|| commands("rust", Some("cargo fmt --all"), "cargo test --workspace"))
}

fn go(top: &Top) -> Option<Toolchain> {
    top.has("go.mod").then(|| commands("go", Some("gofmt -w ."), "go test ./..."))
}

fn jvm(top: &Top) -> Option<Toolchain> {
    let test = [
        ("mvnw", "./mvnw --batch-mode test"),
        ("pom.xml", "mvn --batch-mode test"),
        ("gradlew", "./gradlew --no-daemon test"),
        ("build.gradle", "gradle --no-daemon test"),
        ("build.gradle.kts", "gradle --no-daemon test"),
    ];
    test.into_iter().find(|(file, _)| top.has(file)).map(|(_, test)| commands("jvm", None, test))
}

fn dotnet(top: &Top) -> Option<Toolchain> {
    top.has_ending(&["sln", "slnx", "csproj"]).then(|| commands("dotnet", None, "dotnet test"))
}

fn make(top: &Top) -> Option<Toolchain> {
    let has_target = top.text("Makefile").lines().any(|line| line.starts_with("test:"));
    has_target.then(|| commands("test", None, "make test"))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    scripts: Scripts,
    dev_dependencies: Formatters,
}

#[derive(Default, Deserialize)]
struct Scripts {
    test: Option<String>,
}

#[derive(Default, Deserialize)]
struct Formatters {
    prettier: Option<IgnoredAny>,
}

fn node(top: &Top) -> Option<Toolchain> {
    let package: Package = serde_json::from_str(&top.text("package.json")).ok()?;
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
    let format = package.dev_dependencies.prettier.map(|_| "npx prettier --write .".into());
    // `npm init` writes a test script that only fails.
    let test = package.scripts.test.filter(|script| !script.contains("no test specified"));
    let test = test.map(|_| format!("{manager} run test"));
    let is_used = test.is_some() || format.is_some();
    is_used.then(|| Toolchain { name: "node", on_runner, setup: Some(setup.into()), format, test })
}

fn python(top: &Top) -> Option<Toolchain> {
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
    Some(Toolchain { name: "python", on_runner, setup: Some(setup), format, test })
}
