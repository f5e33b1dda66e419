//! How JavaScript, TypeScript, Python, Rust, Go, Java and C# projects name their files.
//!
//! Generated files spend no budget, so only names that nobody writes by hand are listed: a
//! `build` or `gen` folder often holds source.

use crate::Class;

#[rustfmt::skip]
const LOCK_FILES: &[&str] = &[
    "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
    "bun.lockb", "deno.lock", "cargo.lock", "poetry.lock", "pipfile.lock", "uv.lock", "pdm.lock",
    "pixi.lock", "pylock.toml", "go.sum", "go.work.sum", "gradle.lockfile", "packages.lock.json",
    "paket.lock", "gemfile.lock", "composer.lock", "flake.lock",
];
const GENERATED_FOLDERS: &[&str] = &["node_modules", "__generated__", "__pycache__", ".yarn"];
#[rustfmt::skip]
const GENERATED_ENDINGS: &[&str] = &[
    ".min.js", ".min.mjs", ".min.css", ".js.map", ".mjs.map", ".css.map", ".d.ts.map", ".pb.go",
    ".pb.gw.go", "_generated.go", ".gen.go", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", "_pb.js",
    "_pb.ts", "_pb.d.ts", ".gen.ts", ".designer.cs", ".g.cs", ".g.i.cs",
];

#[rustfmt::skip]
const TEST_FOLDERS: &[&str] = &[
    "test", "tests", "__tests__", "__snapshots__", "__mocks__", "__fixtures__", "testdata",
    "test-utils", "test_utils", "integration-tests", "integration_tests", "e2e", "cypress",
];
/// Gradle source sets, and the endings of .NET test projects.
#[rustfmt::skip]
const TEST_FOLDER_ENDINGS: &[&str] = &[
    "Tests", ".Test", ".Specs", "integrationTest", "androidTest", "testFixtures",
];
#[rustfmt::skip]
const TEST_FILES: &[&str] = &[
    "conftest.py", "tests.py", "test.py", "tests.rs", "test.rs", "test.js", "test.ts",
];
#[rustfmt::skip]
const TEST_ENDINGS: &[&str] = &[
    "_test.go", "_test.py", "_tests.py", "_test.rs", "_tests.rs", "_test.ts", "_test.js", ".snap",
];
/// Matched by case, which tells `UserTest.java` from `Latest.java`.
#[rustfmt::skip]
const TEST_CLASS_ENDINGS: &[&str] = &[
    "Test.java", "Tests.java", "TestCase.java", "Test.cs", "Tests.cs",
];
const TEST_INFIXES: &[&str] = &["test", "spec", "test-d", "e2e-spec", "cy"];

const DOC_EXTENSIONS: &[&str] = &["md", "mdx", "markdown", "rst", "adoc", "asciidoc"];
#[rustfmt::skip]
const DOC_FILES: &[&str] = &[
    "readme", "license", "licence", "copying", "notice", "authors", "changelog", "changes",
    "history", "contributing", "contributors", "news", "license-mit", "license-apache",
];
const DOC_FOLDERS: &[&str] = &["doc", "docs", "documentation"];
/// Program text is source even in a docs folder.
#[rustfmt::skip]
const CODE_EXTENSIONS: &[&str] = &[
    "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "py", "rs", "go", "java", "cs", "sh",
];

#[rustfmt::skip]
const AGENT_FILES: &[&str] = &[
    "agents.md", "agent.md", "claude.md", "claude.local.md", "gemini.md", "qwen.md", "skill.md",
    "copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules",
];
#[rustfmt::skip]
const AGENT_FOLDERS: &[&str] = &[
    ".claude", ".cursor", ".codex", ".gemini", ".qwen", ".agents", ".windsurf", ".clinerules",
];
const AGENT_ENDINGS: &[&str] = &[".prompt.md", ".instructions.md", ".agent.md"];
const PROMPT_FOLDERS: &[&str] = &["prompts", "prompt", ".autonomous-dev-loop"];

/// The class that a path has when the repository says nothing about it.
pub fn by_convention(path: &str) -> Class {
    let path = Parts::of(path);
    if path.is_generated() { Class::Generated } else { path.written_class() }
}

pub(crate) fn as_written_by_hand(path: &str) -> Class {
    Parts::of(path).written_class()
}

/// Whether a package manager writes this file to pin versions.
pub fn is_lock_file(path: &str) -> bool {
    listed(LOCK_FILES, Parts::of(path).name)
}

/// Whether coding agents take instructions from this file.
pub fn is_agent_instructions(path: &str) -> bool {
    Parts::of(path).is_agent_instructions()
}

struct Parts<'a> {
    folder: &'a str,
    name: &'a str,
    lower_name: String,
}

impl<'a> Parts<'a> {
    fn of(path: &'a str) -> Self {
        let (folder, name) = adl_text::paths::split(path);
        Parts { folder, name, lower_name: name.to_ascii_lowercase() }
    }

    fn written_class(&self) -> Class {
        if self.is_test() {
            Class::Test
        } else if self.is_docs() && !self.steers_a_model() {
            Class::Docs
        } else {
            Class::Src
        }
    }

    fn is_generated(&self) -> bool {
        listed(LOCK_FILES, self.name)
            || self.is_under(GENERATED_FOLDERS)
            || ends_with_any(GENERATED_ENDINGS, &self.lower_name)
            || self.name.starts_with("zz_generated")
            || self.has_infix(&["generated"])
    }

    fn is_test(&self) -> bool {
        self.is_under(TEST_FOLDERS)
            || self.folder.split('/').any(|folder| ends_with_any(TEST_FOLDER_ENDINGS, folder))
            || listed(TEST_FILES, self.name)
            || ends_with_any(TEST_ENDINGS, &self.lower_name)
            // Maven and Gradle never look for tests under src/main.
            || (ends_with_any(TEST_CLASS_ENDINGS, self.name) && !self.folder.contains("src/main/"))
            || (self.name.starts_with("test_") && self.name.ends_with(".py"))
            || self.has_infix(TEST_INFIXES)
    }

    fn is_docs(&self) -> bool {
        let (stem, extension) = self.name.rsplit_once('.').unwrap_or((self.name, ""));
        listed(DOC_EXTENSIONS, extension)
            || (matches!(extension, "" | "txt") && listed(DOC_FILES, stem))
            || (self.is_under(DOC_FOLDERS) && !listed(CODE_EXTENSIONS, extension))
    }

    /// Such prose changes what a program does, so it is source.
    fn steers_a_model(&self) -> bool {
        self.is_agent_instructions() || self.is_under(PROMPT_FOLDERS)
    }

    fn is_agent_instructions(&self) -> bool {
        listed(AGENT_FILES, self.name)
            || self.is_under(AGENT_FOLDERS)
            || ends_with_any(AGENT_ENDINGS, &self.lower_name)
    }

    fn is_under(&self, folders: &[&str]) -> bool {
        self.folder.split('/').any(|folder| listed(folders, folder))
    }

    /// Whether a listed word stands between two dots, as in `cart.test.ts`.
    fn has_infix(&self, words: &[&str]) -> bool {
        let mut parts = self.name.split('.');
        parts.next();
        parts.next_back();
        parts.any(|part| listed(words, part))
    }
}

fn listed(list: &[&str], word: &str) -> bool {
    list.iter().any(|entry| entry.eq_ignore_ascii_case(word))
}

fn ends_with_any(endings: &[&str], name: &str) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}
