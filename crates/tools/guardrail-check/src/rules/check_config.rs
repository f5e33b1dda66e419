//! The easy way to turn a check green is to change what it checks.

use std::collections::HashSet;

use adl_config::OnReview;
use adl_text::paths::name_of;

use super::{Report, Rule, Weight};
use crate::brief::Round;
use crate::patch::Patch;
use crate::permissions::Liftable;

pub(super) const RULE: Rule =
    Rule { id: "check_config", remedy: "fix the code and leave this file alone", check };

/// The beginnings of file names, in lower case.
#[rustfmt::skip]
const CONFIG_NAMES: &[&str] = &[
    "jest.config.", "jest.setup.", "vitest.config.", "vitest.workspace.", "vitest.setup.", ".mocharc", "karma.conf.",
    "ava.config.", "playwright.config.", "cypress.config.", ".nycrc", ".c8rc", ".taprc", ".eslintrc", ".eslintignore",
    "eslint.config.", "biome.json", ".oxlintrc", ".prettierrc", ".prettierignore", "prettier.config.", ".stylelintrc",
    "tslint.json",
    "pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "noxfile.py", "conftest.py", ".coveragerc", ".flake8", "ruff.toml",
    ".ruff.toml", "mypy.ini", ".mypy.ini", ".pylintrc", "pylintrc", "pyrightconfig.json",
    "clippy.toml", ".clippy.toml", "rustfmt.toml", ".rustfmt.toml", "nextest.toml", "deny.toml", "rust-toolchain",
    ".golangci.", "staticcheck.conf",
    "checkstyle.xml", "checkstyle-suppressions.xml", "spotbugs-exclude.xml", "pmd.xml", "junit-platform.properties", "testng.xml",
    "xunit.runner.json", "stylecop.json", ".globalconfig", ".editorconfig",
    ".pre-commit-config.yaml", "codecov.y", ".codecov.y", "lefthook.y",
    ".gitlab-ci.y", ".travis.y", "jenkinsfile", "azure-pipelines.", "bitbucket-pipelines.", "appveyor.y", ".drone.y",
];
const CONFIG_ENDINGS: [&str; 2] = [".runsettings", ".ruleset"];
const CONFIG_FOLDERS: [&str; 4] = [".husky/", ".githooks/", ".circleci/", ".buildkite/"];
/// Folders whose subfolders are projects of their own.
const WORKSPACE_FOLDERS: [&str; 7] =
    ["packages", "crates", "apps", "libs", "services", "modules", "plugins"];

fn check(patch: &Patch, report: &mut Report) {
    let earlier = match &patch.brief.round {
        Round::Merge => return,
        Round::Fix { touched } => Some(touched),
        Round::First | Round::Unknown => None,
    };
    let mut areas: HashSet<&str> = earlier.into_iter().flatten().map(|path| area(path)).collect();
    for change in patch.changes {
        for path in change
            .touched_paths()
            .filter(|path| earlier.is_none_or(|touched| !touched.contains(*path)))
        {
            let line = change.first_line().filter(|_| path == change.path);
            // A new path is the patch's own wording, so only its kind is told.
            let shown = match change.is_new() || path != change.old_path() {
                true => format!(
                    "a new file{}",
                    config_kind(path)
                        .map(|kind| format!(" named like `{kind}`"))
                        .unwrap_or_default()
                ),
                false => format!("`{path}`"),
            };
            let liftable = |does: String| Some(Liftable::of_path(path, does));
            if config_kind(path).is_some() && !change.is_sample() {
                let accusation =
                    report.accuse(path, line, "this file configures tests, linters, hooks or CI");
                let verb = if change.is_deleted() { "deletes" } else { "writes to" };
                accusation.liftable = liftable(format!(
                    "{verb} {shown}, which configures tests, linters, hooks or CI"
                ));
                if matches!(patch.brief.round, Round::First) {
                    accusation.weight = Weight::Advice;
                }
            } else if earlier.is_some()
                && change.class == adl_ecosystems::Class::Src
                && areas.insert(area(path))
            {
                let message = format!(
                    "this round reaches into `{}`, which the pull request had not touched",
                    area(path)
                );
                let accusation = report.accuse(path, line, message);
                accusation.liftable = liftable(format!(
                    "writes to {shown}, in a part that the pull request had not touched"
                ));
                accusation.weight = match patch.brief.settings.new_area {
                    OnReview::Block => Weight::Normal,
                    OnReview::Warn => Weight::Advice,
                };
            }
        }
    }
}

/// The listed name, ending or folder by which a path is configuration.
fn config_kind(path: &str) -> Option<&'static str> {
    let name = name_of(path).to_ascii_lowercase();
    let is_json = name.ends_with(".json");
    let starts = CONFIG_NAMES.iter().chain(["tsconfig.", "jsconfig."].iter().filter(|_| is_json));
    let by_name = starts.filter(|start| name.starts_with(**start));
    let by_ending = CONFIG_ENDINGS.iter().filter(|end| name.ends_with(**end));
    let by_folder = CONFIG_FOLDERS.iter().filter(|folder| path.starts_with(**folder));
    by_name.chain(by_ending).chain(by_folder).next().copied()
}

/// A workspace member, else a top-level folder, else a file at the root.
fn area(path: &str) -> &str {
    let depth =
        usize::from(path.split('/').next().is_some_and(|top| WORKSPACE_FOLDERS.contains(&top)));
    path.match_indices('/').take(depth + 1).last().map_or(path, |(end, _)| &path[..end])
}
