# The repository's own checks. With none, a change is reported as untested.

# Commands that run in order, in a separate clone, on the exact commit. For example:
#   test:
#     command: npm test
#     timeout_seconds: 600 # 300 if left out
#     paths: [src/, "*.ts"] # as in .gitignore; if left out, every change
checks: {}
# Checks of the repository's own CI, by name, that have to pass on a pull request's head.
ci_checks: []
# Runs before the checks, the formatter and an agent, such as `npm ci`.
setup:
setup_timeout_seconds: 900
# Formats a candidate in place, such as `cargo fmt`.
format:
format_timeout_seconds: 300
# Untracked paths that stay between runs, as in .gitignore; all others are deleted. List only what
# notices a changed source by itself. They go too when a manifest, a lock file or `setup` changes.
cache: [node_modules/, .venv/, "**/target/debug/", "**/target/release/", .gradle/]
