# Answers findings, feedback and `/adl` commands on pull requests, and scans for work that waits.
name: adl fix

on:
  issue_comment:
    types: [created, edited]
  pull_request:
    types: [labeled, unlabeled]
  pull_request_review:
    types: [submitted]
  schedule:
    - cron: "23 */3 * * *"
  workflow_dispatch:
    inputs:
      number: { description: "The pull request, or nothing for every one that needs it" }

permissions: {}

jobs:
  fix:
    if: inputs.number || github.event.sender.type != 'Bot' && (github.event.issue.pull_request || github.event.pull_request.head.repo.full_name == github.repository)
    concurrency: adl-${{ inputs.number || github.event.issue.number || github.event.pull_request.number }}
    permissions:
      actions: write
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: read
    uses: ./.github/workflows/change.yml
    with:
      stage: fix
      number: ${{ inputs.number || github.event.issue.number || github.event.pull_request.number }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      AGENT_API_KEY: ${{ secrets.AGENT_API_KEY }}
      AI_PR_TOKEN: ${{ secrets.AI_PR_TOKEN }}

  scan:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' && !inputs.number
    permissions:
      actions: write
      checks: read
      contents: read
      issues: read
      pull-requests: read
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      task: sweep fix
