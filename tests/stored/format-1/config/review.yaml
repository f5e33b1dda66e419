documents: [docs, doc, .claude/skills, AGENTS.md, README.md, README.rst]
decisions: [docs/adr, doc/adr, docs/decisions, docs/architecture/decisions, adr]
live_text: [prompts]
coverage_gates: [src/core]
search:
  code_files: 3000
  documents: 500
  bytes: 25000000
