# A button that clears an item's counters and brakes, as the comment `/adl reset` does.
name: adl reset

on:
  workflow_dispatch:
    inputs:
      number: { description: The issue or pull request, required: true }

permissions: {}

jobs:
  reset:
    concurrency: adl-reset-${{ inputs.number }}
    permissions:
      actions: write
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: read
    uses: ./.github/workflows/validate.yml
    with:
      asked_to: reset
      number: ${{ inputs.number }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
