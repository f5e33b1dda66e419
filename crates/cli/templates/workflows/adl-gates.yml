# Runs the guardrails on every pull request, with no key and no model. `gates write` is stricter.
name: adl gates

on:
  pull_request:

permissions: {}

jobs:
  gates:
    permissions:
      actions: read
      checks: read
      contents: read
      issues: read
      pull-requests: read
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      task: gates review
      number: ${{ github.event.pull_request.number }}
