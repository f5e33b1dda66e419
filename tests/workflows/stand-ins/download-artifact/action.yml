name: download-artifact
description: Merges the run's artifacts into one folder
inputs: { pattern: {}, merge-multiple: {}, path: {} }
runs:
  using: composite
  steps:
    - shell: bash
      env: { PATTERN: "${{ inputs.pattern }}", TO: "${{ inputs.path }}" }
      run: |
        mkdir "$TO"
        for artifact in "$TEST_ROOT/artifacts/$GITHUB_RUN_ID"/$PATTERN; do cp "$artifact"/* "$TO"; done
