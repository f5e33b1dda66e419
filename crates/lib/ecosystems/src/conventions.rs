//! What a file is, going by its path and the table of ecosystems.

use adl_dossier::Class;
use adl_text::paths::{extension_of, name_of, split, stem_of};

use crate::ecosystem::{Ecosystem, Patterns};
use crate::known::ECOSYSTEMS;
use crate::known::common::OTHER_CODE;
use crate::patterns::{matches_name, matches_path};

const MEDIA_EXTENSIONS: &str =
    "avif bmp eot gif ico jpeg jpg mov mp3 mp4 ogg otf pdf png ttf wav webm webp woff woff2";
const DOC_EXTENSIONS: &[&str] = &["md", "mdx", "markdown", "rst", "adoc", "asciidoc"];
#[rustfmt::skip]
const DOC_FILES: &[&str] = &[
    "readme", "license", "licence", "copying", "notice", "authors", "changelog", "changes",
    "history", "contributing", "contributors", "news", "license-mit", "license-apache",
];
const DOC_FOLDERS: &[&str] = &["doc", "docs", "documentation"];

#[rustfmt::skip]
const AGENT_FILES: &[&str] = &[
    "agents.md", "agent.md", "claude.md", "claude.local.md", "gemini.md", "qwen.md", "skill.md",
    "copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules", "*.prompt.md",
    "*.instructions.md", "*.agent.md",
];
#[rustfmt::skip]
const AGENT_FOLDERS: &[&str] = &[
    ".claude", ".cursor", ".codex", ".gemini", ".qwen", ".agents", ".windsurf", ".clinerules",
];
const PROMPT_FOLDERS: &[&str] = &["prompts", "prompt", ".autonomous-dev-loop"];

/// The class that a path has when the repository says nothing about it.
pub fn by_convention(path: &str) -> Class {
    let lower = path.to_ascii_lowercase();
    let is_generated = ECOSYSTEMS.iter().any(|it| {
        is_named(&lower, it.lock_files)
            || is_named(&lower, it.generated_files)
            || is_under(&lower, it.generated_folders)
    });
    if is_generated { Class::Generated } else { as_written_by_hand(path) }
}

pub(crate) fn as_written_by_hand(path: &str) -> Class {
    let (lower, (folder, name)) = (path.to_ascii_lowercase(), split(path));
    let is_test = ECOSYSTEMS.iter().any(|it| {
        is_named(&lower, it.test_files)
            || is_under(&lower, it.test_folders)
            || (it.is_test)(folder, name)
    });
    // Prose that steers a model changes what a program does, so it is source.
    let steers_a_model = || is_agent_instructions(path) || is_under(&lower, PROMPT_FOLDERS);
    if is_test {
        Class::Test
    } else if is_docs(&lower) && !steers_a_model() {
        Class::Docs
    } else {
        Class::Src
    }
}

fn is_docs(lower: &str) -> bool {
    let name = name_of(lower);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_program = || extension == "sh" || Ecosystem::of(name).is_some();
    DOC_EXTENSIONS.contains(&extension)
        || (matches!(extension, "" | "txt") && DOC_FILES.contains(&stem))
        || (is_under(lower, DOC_FOLDERS) && !is_program())
}

/// Whether a package manager writes this file to pin versions.
pub fn is_lock_file(path: &str) -> bool {
    listed_as(path, |it| it.lock_files).is_some()
}

/// Whether this file says which packages are installed.
pub fn is_manifest(path: &str) -> bool {
    let (folder, name) = split(path);
    let is_in_manifest_folder = |it: &&Ecosystem| {
        let inner = it.manifest_folder.filter(|inner| name_of(folder).eq_ignore_ascii_case(inner));
        inner.is_some_and(|inner| it.is_manifest(&format!("{inner}/{name}")))
    };
    listed_as(path, |it| it.manifests).is_some() || ECOSYSTEMS.iter().any(is_in_manifest_folder)
}

pub fn is_package_manager_settings(path: &str) -> bool {
    listed_as(path, |it| it.settings).is_some()
}

/// The listed name, ending or folder by which this file configures tests, linters, hooks or CI.
pub fn check_config_kind(path: &str) -> Option<&'static str> {
    listed_as(path, |it| it.check_config)?.split('*').find(|part| !part.is_empty())
}

/// Whether this file stands for its folder, as `index.js` does.
pub fn is_entry_file(path: &str) -> bool {
    listed_as(path, |it| it.entry_files).is_some()
}

/// Whether coding agents take instructions from this file.
pub fn is_agent_instructions(path: &str) -> bool {
    let lower = path.to_ascii_lowercase();
    is_named(&lower, AGENT_FILES) || is_under(&lower, AGENT_FOLDERS)
}

pub fn is_code(path: &str) -> bool {
    Ecosystem::of(path).is_some() || OTHER_CODE.contains(&extension_of(path))
}

/// Whether this is an image, a font, a recording or the like.
pub fn is_media(path: &str) -> bool {
    MEDIA_EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension_of(path)))
}

/// What a file and its tests are both named after: `cart` for `cart.py`, `test_cart.py`,
/// `CartTests.cs` and `cart/index.js`.
pub fn subject_of(path: &str) -> String {
    let says_nothing = |name: &str| {
        is_entry_file(name) || ["src", "lib", "test", "tests", "__tests__"].contains(&name)
    };
    let stem = stem_of(path.rsplit('/').find(|name| !says_nothing(name)).unwrap_or(path));
    // Only whole words count, or `latest` would be a test of `la`.
    let prefixed = ["test_", "test-"].iter().find_map(|start| stem.strip_prefix(start));
    let capitalized = stem.strip_prefix("Test").filter(|rest| rest.starts_with(char::is_uppercase));
    let endings = ["_tests", "_test", "-test", "_spec", "-spec", "Tests", "Test", "Spec"];
    let suffixed = endings.iter().find_map(|ending| stem.strip_suffix(ending));
    prefixed.or(suffixed).or(capitalized).unwrap_or(stem).trim_matches('_').to_lowercase()
}

/// The first pattern that matches `path`, in one list of any ecosystem.
fn listed_as(path: &str, list: fn(&Ecosystem) -> Patterns) -> Option<&'static str> {
    let lower = path.to_ascii_lowercase();
    let mut patterns = ECOSYSTEMS.iter().flat_map(|ecosystem| list(ecosystem)).copied();
    patterns.find(|pattern| matches_path(pattern, &lower))
}

fn is_named(lower: &str, patterns: Patterns) -> bool {
    let name = name_of(lower);
    patterns.iter().any(|pattern| matches_name(pattern, name))
}

fn is_under(lower: &str, folders: Patterns) -> bool {
    !folders.is_empty() && split(lower).0.split('/').any(|folder| folders.contains(&folder))
}
