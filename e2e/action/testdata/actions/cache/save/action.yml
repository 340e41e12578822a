name: cache save double
description: Saves to a folder
inputs:
  path: {default: ""}
  key: {default: ""}
runs:
  using: composite
  steps:
    - id: double
      shell: bash
      run: bash "$DOUBLES/doubles.sh" cache_save
      env:
        WITH_PATH: ${{ inputs.path }}
        WITH_KEY: ${{ inputs.key }}
