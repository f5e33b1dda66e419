name: Set up adl
description: Puts adl and its tools on PATH, from this version's release or else from source

inputs:
  repository:
    description: The repository that holds adl, if not the one in `uses`
  ref:
    description: The tag or commit of this copy of adl, if not the one in `uses`
  releases:
    description: A mirror of the repository's releases/download address

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh"'
      env:
        REPOSITORY: ${{ inputs.repository || github.action_repository }}
        REF: ${{ inputs.ref || github.action_ref }}
        RELEASES: ${{ inputs.releases }}
