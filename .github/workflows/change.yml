# Makes, checks and pushes one commit. docs/security.md says what each job is trusted with.
name: change

on:
  workflow_call:
    inputs:
      stage: { type: string, required: true, description: "generate, fix or conflicts" }
      number: { type: string, required: true }
    secrets:
      ANTHROPIC_API_KEY: { required: false }
      GROQ_API_KEY: { required: false }
      OPENAI_API_KEY: { required: false }
      AGENT_API_KEY: { required: false }
      AI_PR_TOKEN: { required: false }

permissions: {}

jobs:
  # The keys are for the growth audit.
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
      task: ${{ inputs.stage }} --phase plan
      number: ${{ inputs.number }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  # Runs an outside agent, so only its candidate and its account of it are used.
  agent:
    needs: plan
    if: needs.plan.outputs.stop == '' && needs.plan.outputs.agent == 'true'
    permissions: { contents: read }
    uses: ./.github/workflows/job.yml
    with:
      name: agent
      task: ${{ inputs.stage }} --phase agent
      number: ${{ inputs.number }}
      dossier: ${{ needs.plan.outputs.dossier }}
    secrets:
      AGENT_API_KEY: ${{ secrets.AGENT_API_KEY }}

  propose:
    needs: [plan, agent]
    if: ${{ !cancelled() && needs.plan.result == 'success' && needs.plan.outputs.stop == '' }}
    permissions: { contents: read }
    uses: ./.github/workflows/job.yml
    with:
      name: propose
      task: ${{ inputs.stage }} --phase propose${{ needs.plan.outputs.agent == 'true' && '=agent.json' || '' }}
      number: ${{ inputs.number }}
      dossier: ${{ needs.plan.outputs.dossier }}
      agent: ${{ needs.agent.outputs.dossier }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  # Runs the candidate's code, so it has no secret. Its formatted commit is gated again.
  verify:
    needs: propose
    if: ${{ !cancelled() && needs.propose.outputs.candidate != '' && needs.propose.outputs.stop == '' }}
    permissions: { contents: read }
    uses: ./.github/workflows/job.yml
    with:
      name: verify
      task: ${{ inputs.stage }} --phase verify
      number: ${{ inputs.number }}
      dossier: ${{ needs.propose.outputs.dossier }}

  # Only if the candidate changes what a test expects: a model reads whether a maintainer asked for that.
  permit:
    needs: [propose, verify]
    if: ${{ !cancelled() && needs.verify.outputs.asks != '' }}
    permissions: { contents: read }
    uses: ./.github/workflows/job.yml
    with:
      name: permit
      task: ${{ inputs.stage }} --phase verify=verified.json
      number: ${{ inputs.number }}
      dossier: ${{ needs.propose.outputs.dossier }}
      verified: ${{ needs.verify.outputs.dossier }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  # The same jobs once more, when a gate has asked for another pass and nobody has said stop.
  repair-agent:
    needs: [plan, propose, verify, permit]
    if: ${{ !cancelled() && needs.plan.outputs.agent == 'true' && (needs.propose.outputs.again != '' || needs.permit.outputs.again != '' || !needs.permit.outputs.dossier && needs.verify.outputs.again != '') }}
    permissions:
      actions: read
      checks: read
      contents: read
      issues: read
      pull-requests: read
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      name: repair-agent
      task: ${{ inputs.stage }} --phase verify=verified.json,heed,agent
      number: ${{ inputs.number }}
      dossier: ${{ needs.permit.outputs.dossier || needs.propose.outputs.dossier }}
      verified: ${{ needs.verify.outputs.dossier }}
    secrets:
      AGENT_API_KEY: ${{ secrets.AGENT_API_KEY }}

  repair:
    needs: [plan, propose, verify, permit, repair-agent]
    if: ${{ !cancelled() && (needs.propose.outputs.again != '' || needs.permit.outputs.again != '' || !needs.permit.outputs.dossier && needs.verify.outputs.again != '') }}
    permissions:
      actions: read
      checks: read
      contents: read
      issues: read
      pull-requests: read
      statuses: read
    uses: ./.github/workflows/job.yml
    with:
      name: repair
      task: ${{ inputs.stage }} --phase verify=verified.json,heed,propose${{ needs.plan.outputs.agent == 'true' && '=agent.json' || '' }}
      number: ${{ inputs.number }}
      dossier: ${{ needs.permit.outputs.dossier || needs.propose.outputs.dossier }}
      verified: ${{ needs.verify.outputs.dossier }}
      agent: ${{ needs.repair-agent.outputs.dossier }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  reverify:
    needs: repair
    if: ${{ !cancelled() && needs.repair.outputs.candidate != '' && needs.repair.outputs.stop == '' }}
    permissions: { contents: read }
    uses: ./.github/workflows/job.yml
    with:
      name: reverify
      task: ${{ inputs.stage }} --phase verify
      number: ${{ inputs.number }}
      dossier: ${{ needs.repair.outputs.dossier }}

  repermit:
    needs: [repair, reverify]
    if: ${{ !cancelled() && needs.reverify.outputs.asks != '' }}
    permissions: { contents: read }
    uses: ./.github/workflows/job.yml
    with:
      name: repermit
      task: ${{ inputs.stage }} --phase verify=verified.json
      number: ${{ inputs.number }}
      dossier: ${{ needs.repair.outputs.dossier }}
      verified: ${{ needs.reverify.outputs.dossier }}
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  # Runs no code of the pull request.
  publish:
    needs: [plan, propose, verify, permit, repair, reverify, repermit]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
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
      task: ${{ inputs.stage }} --phase verify=verified.json,publish --dispatch
      number: ${{ inputs.number }}
      dossier: ${{ needs.repermit.outputs.dossier || needs.repair.outputs.dossier || needs.permit.outputs.dossier || needs.propose.outputs.dossier || needs.plan.outputs.dossier }}
      verified: ${{ needs.reverify.outputs.dossier || !needs.repair.outputs.dossier && needs.verify.outputs.dossier || '' }}
    secrets:
      AI_PR_TOKEN: ${{ secrets.AI_PR_TOKEN }}
