# Judges each new or edited issue, and hears comments and commands on issues.
name: adl validate

on:
  issues:
    types: [opened, edited, reopened, labeled]
  issue_comment:
    types: [created]
  workflow_dispatch:
    inputs:
      number: { description: The issue or pull request, required: true }

permissions: {}

jobs:
  validate:
    if: inputs.number || github.event.sender.type != 'Bot' && !github.event.issue.pull_request
    concurrency: adl-${{ inputs.number || github.event.issue.number }}
    permissions:
      actions: write
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: read
    uses: ./.github/workflows/validate.yml
    with:
      number: ${{ inputs.number || github.event.issue.number }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
