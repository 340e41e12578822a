name: upload-artifact double
description: Uploads to a folder
inputs:
  name: {default: "artifact"}
  path: {default: ""}
  include-hidden-files: {default: "false"}
  overwrite: {default: "false"}
runs:
  using: composite
  steps:
    - id: double
      shell: bash
      run: bash "$DOUBLES/doubles.sh" upload_artifact
      env:
        WITH_NAME: ${{ inputs.name }}
        WITH_PATH: ${{ inputs.path }}
        WITH_INCLUDE_HIDDEN_FILES: ${{ inputs.include-hidden-files }}
        WITH_OVERWRITE: ${{ inputs.overwrite }}
