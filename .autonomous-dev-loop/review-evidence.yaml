format: cargo fmt --all
checks:
  lint:
    command: cargo clippy --locked --all-targets -- --deny warnings
    timeout_seconds: 1200
  test:
    command: cargo test --locked
    timeout_seconds: 1800
