mass_deletion:
  lines: 20
  percent: 30
shrink:
  min_lines: 20
  percent: 50
new_area: block
rules:
  unsafe_path: { review: warn }
  protected_path: { review: warn }
  non_regular_target: { review: warn }
  secret: { review: block }
  conflict_marker: { review: block }
  withheld_file: { review: warn }
  unshown_file: { review: warn }
  elided_code: { review: warn }
  syntax_error: { review: block }
  mass_deletion: { review: warn }
  shrink: { review: block, enabled: false, paths: [src/], ignore: [src/old/] }
  test_count_drop: { review: warn }
  test_weakened: { review: warn }
  exported_signature: { review: warn }
  module_system: { review: block }
  unresolved_import: { review: block }
  check_config: { review: warn }
