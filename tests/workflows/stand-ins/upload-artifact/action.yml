name: upload-artifact
description: Keeps an artifact in a folder of the run, and refuses a name that is taken
inputs: { name: {}, path: {}, retention-days: {} }
runs:
  using: composite
  steps:
    - shell: bash
      env: { NAME: "${{ inputs.name }}", FROM: "${{ inputs.path }}" }
      run: |
        mkdir -p "$TEST_ROOT/artifacts/$GITHUB_RUN_ID"
        mkdir "$TEST_ROOT/artifacts/$GITHUB_RUN_ID/$NAME"
        cp "$FROM"/* "$TEST_ROOT/artifacts/$GITHUB_RUN_ID/$NAME"
