# The repository's own checks. With none, a change is reported as untested.

# Commands that run in order, in a separate clone, on the exact commit. For example:
#   test:
#     command: npm test
#     timeout_seconds: 600 # 300 if left out
#     paths: [src/, "*.ts"] # as in .gitignore; if left out, every change
#     report: out/*.xml # JUnit or TAP files, for a test runner that adl does not know
checks: {}
# Checks of the repository's own CI, by name, that have to pass on a pull request's head.
ci_checks: []
# Runs before the checks, the formatter and an agent, such as `npm ci`.
setup:
setup_timeout_seconds: 900
# Formats a candidate in place, such as `cargo fmt`.
format:
format_timeout_seconds: 300
# Untracked paths that stay between runs, as in .gitignore; all others are deleted. They stay as
# `setup` left them, and go when a manifest, a lock file or `setup` changes.
cache: [node_modules/, .venv/, "**/target/debug/", "**/target/release/", .gradle/]
# Those of them that stay as the checks left them. List only what notices a changed source by itself.
builds: [target/, .gradle/]

# Where a model may try its work with commands of its own, in the sandbox and with no network:
# `laptop`, `always` (in workflows too, where that job holds the model's key) or `never`.
model_commands: laptop
model_command_timeout_seconds: 120

# What the commands above, and an agent, get beyond their clone, the system and your toolchains.
sandbox:
  read: [] # files and folders, such as ~/.npmrc
  write: []
  env: [] # the names of variables, whose values are then redacted
  unix_sockets: false # true opens all of them, Docker's and the session bus too, and so a way out
