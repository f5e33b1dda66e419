# Reviews a pull request. docs/security.md says what each job is trusted with.
name: review

on:
  workflow_call:
    inputs:
      number: { type: string, required: true }
    secrets:
      ANTHROPIC_API_KEY: { required: false }
      GROQ_API_KEY: { required: false }
      OPENAI_API_KEY: { required: false }

permissions: {}

jobs:
  plan:
    permissions:
      actions: read
      checks: read
      contents: read
      issues: write
      pull-requests: write
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      name: plan
      task: review --phase plan
      number: ${{ inputs.number }}

  # Runs the pull request's code, so it has no secret and nothing but its evidence is used.
  verify:
    needs: plan
    if: needs.plan.outputs.stop == ''
    permissions: { contents: read }
    uses: ./.github/workflows/job.yml
    with:
      name: verify
      task: review --phase verify
      number: ${{ inputs.number }}
      dossier: ${{ needs.plan.outputs.dossier }}

  # If the checks left no evidence, the review goes on and withholds approval.
  propose:
    needs: [plan, verify]
    if: ${{ !cancelled() && needs.verify.result != 'skipped' }}
    permissions:
      actions: read
      checks: read
      contents: read
      issues: read
      pull-requests: read
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      name: propose
      task: review --phase verify=verified.json,heed,propose
      number: ${{ inputs.number }}
      dossier: ${{ needs.plan.outputs.dossier }}
      verified: ${{ needs.verify.outputs.dossier }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  publish:
    needs: [plan, propose]
    if: ${{ !cancelled() && (needs.plan.outputs.stop != '' || needs.propose.result == 'success') }}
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
      task: review --phase publish --dispatch
      number: ${{ inputs.number }}
      dossier: ${{ needs.propose.outputs.dossier || needs.plan.outputs.dossier }}
