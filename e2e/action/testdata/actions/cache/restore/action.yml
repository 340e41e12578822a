name: cache restore double
description: Restores from a folder
inputs:
  path: {default: ""}
  key: {default: ""}
  restore-keys: {default: ""}
outputs:
  cache-hit:
    value: ${{ steps.double.outputs.cache-hit }}
  cache-matched-key:
    value: ${{ steps.double.outputs.cache-matched-key }}
runs:
  using: composite
  steps:
    - id: double
      shell: bash
      run: bash "$DOUBLES/doubles.sh" cache_restore
      env:
        WITH_PATH: ${{ inputs.path }}
        WITH_KEY: ${{ inputs.key }}
        WITH_RESTORE_KEYS: ${{ inputs.restore-keys }}
