checks:
  test: { command: bash test.sh, timeout_seconds: 60, paths: [src/, "*.py"] }
ci_checks: [build]
setup: echo setup
setup_timeout_seconds: 61
format: echo format
format_timeout_seconds: 62
cache: [vendor/]
