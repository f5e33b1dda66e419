# Runs `adl init` and opens a pull request with the result, for setting up from the browser.
name: install

on:
  workflow_call:
    secrets:
      AI_PR_TOKEN: { required: true, description: The default token may not write workflow files }

permissions: {}

jobs:
  install:
    permissions: { contents: read, issues: write, pull-requests: read }
    uses: ./.github/workflows/job.yml
    with:
      task: install
    secrets:
      AI_PR_TOKEN: ${{ secrets.AI_PR_TOKEN }}
