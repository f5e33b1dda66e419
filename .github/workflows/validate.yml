# Judges an issue. Publishing is a job of its own, so that running it again asks no model.
name: validate

on:
  workflow_call:
    inputs:
      asked_to: { type: string, description: "A command to give first, such as reset" }
      number: { type: string, required: true }
    secrets:
      ANTHROPIC_API_KEY: { required: false }
      GROQ_API_KEY: { required: false }
      OPENAI_API_KEY: { required: false }

permissions: {}

jobs:
  propose:
    permissions:
      actions: read
      checks: read
      contents: read
      issues: write
      pull-requests: write
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      name: propose
      task: validate --phase plan,propose
      number: ${{ inputs.number }}
      asked_to: ${{ inputs.asked_to }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  publish:
    needs: propose
    permissions:
      actions: write
      checks: read
      contents: write
      issues: write
      pull-requests: write
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      name: publish
      task: validate --phase publish --dispatch
      number: ${{ inputs.number }}
      dossier: ${{ needs.propose.outputs.dossier }}
