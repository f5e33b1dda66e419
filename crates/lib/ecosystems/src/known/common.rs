//! What all ecosystems share, and the little that is known of those with no file of their own.

use crate::ecosystem::Ecosystem;

#[rustfmt::skip]
pub static COMMON: Ecosystem = Ecosystem {
    lock_files: &["gemfile.lock", "composer.lock", "flake.lock"],
    check_config: &[
        "makefile", "makefile.*", "gnumakefile", "justfile", ".rspec", "phpunit.xml*", ".editorconfig", ".pre-commit-config.yaml", "codecov.y*",
        ".codecov.y*", "lefthook.y*", ".gitlab-ci.y*", ".travis.y*", "jenkinsfile*", "azure-pipelines.*",
        "bitbucket-pipelines.*", "appveyor.y*", ".drone.y*", ".githooks/", ".circleci/", ".buildkite/",
    ],
    generated_files: &["*.generated.*"],
    generated_folders: &["__generated__"],
    test_files: &["*.test.*", "*.spec.*", "*.snap"],
    test_folders: &[
        "test", "tests", "test-utils", "test_utils", "integration-tests", "integration_tests", "e2e",
    ],
    home_caches: &[".pub-cache/hosted"],
    system_caches: &["composer"],
    ..Ecosystem::named("common")
};

/// Extensions of code that no ecosystem here claims.
#[rustfmt::skip]
pub(crate) const OTHER_CODE: &[&str] = &[
    "c", "cc", "cpp", "css", "dart", "ex", "h", "hpp", "kt", "lua", "php", "rb", "scala", "sh", "sql",
    "svelte", "swift", "vue",
];
