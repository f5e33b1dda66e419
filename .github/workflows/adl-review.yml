# Reviews pull requests. One from a fork or a bot gets the keyless gates until `/adl review`.
name: adl review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  workflow_dispatch:
    inputs:
      number: { description: The issue or pull request, required: true }

permissions: {}

jobs:
  review:
    if: inputs.number || github.event.sender.type != 'Bot' && github.event.pull_request.head.repo.full_name == github.repository
    concurrency: adl-${{ inputs.number || github.event.pull_request.number }}
    permissions:
      actions: write
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: read
    uses: ./.github/workflows/review.yml
    with:
      number: ${{ inputs.number || github.event.pull_request.number }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  gates:
    if: github.event.pull_request && (github.event.sender.type == 'Bot' || github.event.pull_request.head.repo.full_name != github.repository)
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
