name: download-artifact double
description: Downloads from a folder
inputs:
  name: {default: ""}
  pattern: {default: ""}
  path: {default: ""}
runs:
  using: composite
  steps:
    - id: double
      shell: bash
      run: bash "$DOUBLES/doubles.sh" download_artifact
      env:
        WITH_NAME: ${{ inputs.name }}
        WITH_PATTERN: ${{ inputs.pattern }}
        WITH_PATH: ${{ inputs.path }}
