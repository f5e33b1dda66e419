- id: adl-check
  name: adl check
  description: Check staged changes for secrets, conflict markers, broken syntax and invented imports
  entry: adl check --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: adl-check-system
  name: adl check
  description: The same, with the adl that is already on PATH, so that nothing is compiled
  entry: adl check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
