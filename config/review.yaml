# Where a review looks for context. Each place is a folder or a file, from the repository's root.

# Documents that a change can make false.
documents: [docs, doc, .claude/skills, AGENTS.md, README.md, README.rst]
# Architecture decision records.
decisions: [docs/adr, doc/adr, docs/decisions, docs/architecture/decisions, adr]
# Text that a change removes is not stale while it still stands here.
live_text: [prompts]
# Code whose test coverage CI enforces. A coverage-gates.json beside this file adds to it.
coverage_gates: []

# How much one review searches, nearest to the change first.
search:
  code_files: 3000
  documents: 500
  bytes: 25000000
