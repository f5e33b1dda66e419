name: checkout
description: A shallow clone from the fake GitHub, or a copy of the adl under test
inputs: { repository: {}, ref: {}, path: {}, persist-credentials: {} }
outputs:
  commit: { value: 0123456789abcdef0123456789abcdef01234567 }
runs:
  using: composite
  steps:
    - shell: bash
      env: { REF: "${{ inputs.ref }}", TO: "${{ inputs.path }}" }
      run: |
        if [[ $TO == adl ]]; then
          cp -R "$TEST_ROOT/adl" adl
        else
          git clone --quiet --depth 1 --branch "$REF" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" "$TO"
        fi
