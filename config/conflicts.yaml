# How merge conflicts are resolved. Paths read as in .gitignore.

# Files in which every entry of both sides is kept.
changelogs: [CHANGELOG*, Changelog*, changelog.*, CHANGES, CHANGES.*, Changes.*, HISTORY.*, History.md, NEWS, NEWS.*,
  RELEASE_NOTES*, RELEASE-NOTES*, release-notes.md]
indexes: ["**/adr/README.md", "**/decisions/README.md", SUMMARY.md, index.md, index.rst, AUTHORS*, CONTRIBUTORS*]
# Try mergiraf, when it is on PATH. It is off because it too often differs from what people commit.
mergiraf: false

model:
  max_files: 3 # 0 keeps conflicts from the model
  max_invented_lines: 10 # in one file: lines that neither side has

# By file name. `command` runs in the lock file's folder with no credentials; `null` turns one off.
# It does not run when the branch changes a path in `settings`, or a line that holds one of the
# `setting_words` of its file.
lock_files:
  package-lock.json:
    command: npm install --package-lock-only --ignore-scripts --no-audit --no-fund --userconfig /dev/null
    settings: [.npmrc]
  Cargo.lock:
    command: cargo update --workspace
    settings: [.cargo/, rust-toolchain, rust-toolchain.toml]
  uv.lock:
    command: NETRC=/dev/null uv lock --no-build --no-python-downloads --keyring-provider disabled
    settings: [uv.toml, .python-version]
    setting_words:
      pyproject.toml: [index, url, find-links, insecure, cache-dir]
lock_timeout_seconds: 300
