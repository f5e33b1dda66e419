changelogs: [CHANGELOG*, Changelog*, changelog.*, CHANGES, CHANGES.*, Changes.*, HISTORY.*, History.md, NEWS, NEWS.*,
  RELEASE_NOTES*, RELEASE-NOTES*, release-notes.md]
indexes: ["**/adr/README.md", "**/decisions/README.md", SUMMARY.md, index.md, index.rst, AUTHORS*, CONTRIBUTORS*]
mergiraf: false
model:
  max_files: 3
  max_invented_lines: 10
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
