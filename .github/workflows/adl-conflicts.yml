# Keeps pull requests mergeable when the default branch moves.
name: adl conflicts

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      number: { description: "The pull request, or nothing for every one that needs it" }

permissions: {}

jobs:
  conflicts:
    if: inputs.number
    concurrency: adl-${{ inputs.number }}
    permissions:
      actions: write
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: read
    uses: ./.github/workflows/change.yml
    with:
      stage: conflicts
      number: ${{ inputs.number }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      AI_PR_TOKEN: ${{ secrets.AI_PR_TOKEN }}

  sweep:
    if: ${{ !inputs.number }}
    permissions:
      actions: write
      checks: read
      contents: read
      issues: read
      pull-requests: read
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      task: sweep conflicts
