# Records how each item ended, for `adl stats`.
name: adl closed

on:
  issues:
    types: [closed]
  pull_request:
    types: [closed]

permissions: {}

jobs:
  record:
    if: github.event.issue || github.event.pull_request.head.repo.full_name == github.repository
    permissions:
      actions: read
      checks: read
      contents: write
      issues: read
      pull-requests: read
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      task: closed
      number: ${{ github.event.issue.number || github.event.pull_request.number }}
