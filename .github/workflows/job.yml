# Every job of the loop. It holds the permissions and secrets that its caller hands it, and no others.
name: job

on:
  workflow_call:
    inputs:
      task: { type: string, required: true, description: The arguments of scripts/job.sh }
      number: { type: string, description: The issue or pull request }
      name: { type: string, description: Uploads the dossier under this name }
      dossier: { type: string, description: The digest of the trusted dossier to start from }
      verified: { type: string, description: The digest of the dossier of the job that ran the checks }
      agent: { type: string, description: The digest of the dossier of the job that ran the agent }
      asked_to: { type: string, description: A command that the person who started the run gives }
    secrets:
      ANTHROPIC_API_KEY: { required: false }
      GROQ_API_KEY: { required: false }
      OPENAI_API_KEY: { required: false }
      AGENT_API_KEY: { required: false }
      AI_PR_TOKEN: { required: false }
    outputs:
      dossier: { value: "${{ jobs.run.outputs.dossier }}" }
      stop: { value: "${{ jobs.run.outputs.stop }}" }
      again: { value: "${{ jobs.run.outputs.again }}" }
      asks: { value: "${{ jobs.run.outputs.asks }}" }
      candidate: { value: "${{ jobs.run.outputs.candidate }}" }
      agent: { value: "${{ jobs.run.outputs.agent }}" }

# A pull request's code could otherwise plant something for a trusted job to restore.
cache-mode: none

jobs:
  run:
    runs-on: ${{ vars.ADL_RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 120
    outputs:
      dossier: ${{ steps.run.outputs.dossier }}
      stop: ${{ steps.run.outputs.stop }}
      again: ${{ steps.run.outputs.again }}
      asks: ${{ steps.run.outputs.asks }}
      candidate: ${{ steps.run.outputs.candidate }}
      agent: ${{ steps.run.outputs.agent }}
    env:
      ADL_DEFAULT_BRANCH: ${{ github.event.repository.default_branch || github.ref_name }}
    steps:
      # The variables are for Enterprise Server, which does not tell a workflow where it is from.
      - name: Check out adl at the caller's pin, or in its own repository at the default branch
        id: adl
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ vars.ADL_REPOSITORY || job.workflow_repository }}
          ref: ${{ vars.ADL_REF || job.workflow_repository == github.repository && env.ADL_DEFAULT_BRANCH || job.workflow_sha }}
          path: adl
          persist-credentials: false

      - name: Install adl
        uses: ./adl/.github/actions/setup
        with:
          repository: ${{ vars.ADL_REPOSITORY || job.workflow_repository }}
          ref: ${{ steps.adl.outputs.commit }}
          releases: ${{ vars.ADL_RELEASES_URL }}

      # Config comes from here. A pull request is only ever fetched, as git objects.
      - name: Check out the default branch
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ env.ADL_DEFAULT_BRANCH }}
          path: repository
          persist-credentials: false

      - name: Take the dossiers of earlier jobs
        if: inputs.dossier
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: dossier-*
          merge-multiple: true
          path: received

      - name: Run
        id: run
        working-directory: repository
        run: ../adl/scripts/job.sh
        env:
          JOB_TASK: ${{ inputs.task }}
          JOB_NUMBER: ${{ inputs.number }}
          JOB_NAME: ${{ inputs.name }}
          JOB_DOSSIER: ${{ inputs.dossier }}
          JOB_VERIFIED: ${{ inputs.verified }}
          JOB_AGENT: ${{ inputs.agent }}
          JOB_SOURCE: ${{ vars.ADL_REPOSITORY || job.workflow_repository }}@${{ steps.adl.outputs.commit }}
          ADL_ASKED_BY: ${{ github.event_name == 'workflow_dispatch' && github.event.sender.type == 'User' && github.event.sender.login || '' }}
          ADL_ASKED_TO: ${{ inputs.asked_to }}
          GH_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GROQ_API_KEY: ${{ secrets.GROQ_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          AGENT_API_KEY: ${{ secrets.AGENT_API_KEY }}
          AI_PR_TOKEN: ${{ secrets.AI_PR_TOKEN }}
          ADL_AGENT_COMMAND: ${{ vars.ADL_AGENT_COMMAND }}
          ADL_AGENT_KEEP_ENV: AGENT_API_KEY
          ADL_AGENT_KEEP_PATHS: ${{ vars.ADL_AGENT_KEEP_PATHS }}
          ADL_AGENT_TIMEOUT_SECONDS: ${{ vars.ADL_AGENT_TIMEOUT_SECONDS }}
          ADL_LESSONS: ${{ vars.ADL_LESSONS }}
          ADL_LLM_COMMAND: ${{ vars.ADL_LLM_COMMAND }}
          ADL_SANDBOX: ${{ vars.ADL_SANDBOX }}
          AI_PROVIDER: ${{ vars.AI_PROVIDER }}
          AI_PROVIDER_AUDIT: ${{ vars.AI_PROVIDER_AUDIT }}
          AI_PROVIDER_AUTOFIX: ${{ vars.AI_PROVIDER_AUTOFIX }}
          AI_PROVIDER_CONFLICTS: ${{ vars.AI_PROVIDER_CONFLICTS }}
          AI_PROVIDER_FALLBACK: ${{ vars.AI_PROVIDER_FALLBACK }}
          AI_PROVIDER_GENERATION: ${{ vars.AI_PROVIDER_GENERATION }}
          AI_PROVIDER_REVIEW: ${{ vars.AI_PROVIDER_REVIEW }}
          AI_PROVIDER_VALIDATION: ${{ vars.AI_PROVIDER_VALIDATION }}
          ANTHROPIC_API_URL: ${{ vars.ANTHROPIC_API_URL }}
          ANTHROPIC_EFFORT: ${{ vars.ANTHROPIC_EFFORT }}
          ANTHROPIC_MODEL: ${{ vars.ANTHROPIC_MODEL }}
          GROQ_API_URL: ${{ vars.GROQ_API_URL }}
          GROQ_MODEL: ${{ vars.GROQ_MODEL }}
          GROQ_REASONING_EFFORT: ${{ vars.GROQ_REASONING_EFFORT }}
          OPENAI_BASE_URL: ${{ vars.OPENAI_BASE_URL }}
          OPENAI_MODEL: ${{ vars.OPENAI_MODEL }}
          OPENAI_REASONING_EFFORT: ${{ vars.OPENAI_REASONING_EFFORT }}

      - name: Upload the dossier and the trace
        if: always() && inputs.name
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: dossier-${{ inputs.name }}-${{ github.run_attempt }}
          path: sent
          retention-days: 14
