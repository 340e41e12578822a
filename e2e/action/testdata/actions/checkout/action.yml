name: checkout double
description: Copies the project, or gfxmatrix when given a path
inputs:
  repository: {default: ""}
  ref: {default: ""}
  path: {default: ""}
  submodules: {default: "false"}
  persist-credentials: {default: "true"}
runs:
  using: composite
  steps:
    - id: double
      shell: bash
      run: bash "$DOUBLES/doubles.sh" checkout
      env:
        WITH_REPOSITORY: ${{ inputs.repository }}
        WITH_REF: ${{ inputs.ref }}
        WITH_PATH: ${{ inputs.path }}
        WITH_SUBMODULES: ${{ inputs.submodules }}
        WITH_PERSIST_CREDENTIALS: ${{ inputs.persist-credentials }}
