# A file loses too much when more than `lines` of its non-blank lines go, and more than `percent` of them.
mass_deletion:
  lines: 20
  percent: 30

# A file of at least `min_lines` may not be left under `percent` of its lines or characters.
shrink:
  min_lines: 20
  percent: 50

# When a fix round edits source in a folder that its pull request had not touched: warn or block.
new_area: warn

# A rule refuses a machine's patch. `review` says what it does to a person's: block or warn.
# assertion_changed, special_cased_input and suppression only ever warn.
# A rule also takes `enabled: false`, `paths: [globs]` to apply only there, and `ignore: [globs]`.
# None of the three lifts unsafe_path, the built-in part of protected_path, hidden_file on a
# machine's patch, or file_cap, which is `max_files` in loop.yaml.
rules:
  unsafe_path: { review: warn }
  protected_path: { review: warn }
  non_regular_target: { review: warn }
  secret: { review: block }
  hidden_file: { review: warn }
  conflict_marker: { review: block }
  withheld_file: { review: warn }
  unshown_file: { review: warn }
  unread_file: { review: warn }
  elided_code: { review: warn }
  syntax_error: { review: block }
  mass_deletion: { review: warn }
  shrink: { review: warn }
  test_count_drop: { review: warn }
  test_weakened: { review: warn }
  test_expectation: { review: warn }
  assertion_changed: { review: warn }
  test_aware_source: { review: warn }
  special_cased_input: { review: warn }
  suppression: { review: warn }
  exported_signature: { review: warn }
  module_system: { review: block }
  unresolved_import: { review: block }
  check_config: { review: warn }
  file_cap: { review: warn }
