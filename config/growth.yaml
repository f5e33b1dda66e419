# How far a pull request may grow in one window before its approach is audited.

# Net lines. Docs spend the source budget, and generated files none.
budget:
  src: 400
  test: 400

# Globs, written as in .gitignore, for files that the conventions put in the wrong class.
# The first list that matches a file decides.
classes:
  src: []
  test: []
  docs: []
  generated: []
