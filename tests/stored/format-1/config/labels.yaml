issue:
  valid: { name: ready-for-dev, color: "0e8a16", description: Clear enough for adl to work on }
  invalid: { name: needs-refinement, color: "fbca04", description: Needs testable acceptance criteria }
review:
  approved: { name: review-approved, color: "0e8a16", description: adl found nothing to change }
  changes: { name: changes-requested, color: "d93f0b", description: adl found something to change }
  withheld: { name: review-withheld, color: "c5def5", description: adl could not reach a verdict }
autofix:
  needs_human: { name: needs-human, color: "b60205", description: adl waits for a person }
  takeover: { name: autofix/takeover, color: "5319e7", description: adl fixes this branch until it converges }
  waiting: { name: autofix/waiting, color: "bfdadc", description: adl comes back to this by itself }
  skip: { name: autofix/skip, color: "ededed", description: adl leaves this alone }
conflicts:
  conflicting: { name: merge-conflict, color: "e99695", description: Conflicts with its base branch }
