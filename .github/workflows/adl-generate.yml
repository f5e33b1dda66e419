# Turns a validated issue into a draft pull request. Validation starts it.
name: adl generate

on:
  workflow_dispatch:
    inputs:
      number: { description: The issue or pull request, required: true }

permissions: {}

jobs:
  generate:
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
      stage: generate
      number: ${{ inputs.number }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      AGENT_API_KEY: ${{ secrets.AGENT_API_KEY }}
      AI_PR_TOKEN: ${{ secrets.AI_PR_TOKEN }}
