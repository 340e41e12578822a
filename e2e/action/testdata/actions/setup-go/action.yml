name: setup-go double
description: Notes the call; the machine's Go stays
inputs:
  go-version: {default: ""}
  go-version-file: {default: ""}
  cache: {default: "true"}
  cache-dependency-path: {default: ""}
runs:
  using: composite
  steps:
    - id: double
      shell: bash
      run: bash "$DOUBLES/doubles.sh" setup_go
      env:
        WITH_GO_VERSION: ${{ inputs.go-version }}
        WITH_GO_VERSION_FILE: ${{ inputs.go-version-file }}
        WITH_CACHE: ${{ inputs.cache }}
        WITH_CACHE_DEPENDENCY_PATH: ${{ inputs.cache-dependency-path }}
