name: gfxmatrix
description: Build a HIP project on ROCm releases by GPU targets, and say whose fault each failure is
branding:
  icon: grid
  color: red

inputs:
  dir:
    description: The project's folder
    default: .
  config:
    description: The configuration file, from the workspace. By default gfxmatrix.yaml in the project, if there is one
  rocm:
    description: Build on this list of releases or named rows, in place of the configured ones
  gfx:
    description: Build for this list of targets, products or families, in place of the configured ones
  tier:
    description: Build only the cells of this tier of the configuration
  cell:
    description: Build only the cells with this list of ids
  shard:
    description: Build only part I/N of the plan, counted from 1
  baseline:
    description: An earlier results.json, or its folder. Only new failures are red
  out:
    description: The folder for the results, reports and logs
    default: gfxmatrix-out
  fresh:
    description: Build every cell, even one that passed before. The compiler cache stays in use
    default: "false"
  fail-fast:
    description: Stop at the first cell that makes the run red
    default: "false"
  verbose:
    description: Print the lines of each cell's log as they come
    default: "true"
  cache:
    description: Keep the compiler cache, and gfxmatrix itself, in GitHub's cache between runs
    default: "true"
  free-disk:
    description: On GitHub's own runners, delete preinstalled SDKs such as Android's if the plan's images would not fit
    default: "false"
  comment:
    description: Keep the report as one comment on the pull request. The job needs the permission to write to pull requests
    default: "false"
  artifact:
    description: The name of the uploaded output folder; a shard adds -I-of-N. By default one that no other job has

outputs:
  verdict:
    description: green, red or no-verdict
    value: ${{ steps.run.outputs.verdict || 'no-verdict' }}
  results:
    description: The absolute path of results.json; empty if the run wrote none
    value: ${{ steps.run.outputs.results }}
  folder:
    description: A folder with only the files that gfxmatrix wrote, for an upload of your own; empty if the run wrote none
    value: ${{ steps.run.outputs.upload }}

runs:
  using: composite
  steps:
    - name: Name the caches and the artifact
      id: prepare
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/prepare.sh"
      env:
        GFXMATRIX_INPUT_DIR: ${{ inputs.dir }}
        GFXMATRIX_INPUT_CONFIG: ${{ inputs.config }}
        GFXMATRIX_INPUT_ROCM: ${{ inputs.rocm }}
        GFXMATRIX_INPUT_GFX: ${{ inputs.gfx }}
        GFXMATRIX_INPUT_TIER: ${{ inputs.tier }}
        GFXMATRIX_INPUT_CELL: ${{ inputs.cell }}
        GFXMATRIX_INPUT_SHARD: ${{ inputs.shard }}
        GFXMATRIX_INPUT_CACHE: ${{ inputs.cache }}
        GFXMATRIX_INPUT_COMMENT: ${{ inputs.comment }}
        GFXMATRIX_INPUT_ARTIFACT: ${{ inputs.artifact }}
        GFXMATRIX_INPUT_MATRIX: ${{ toJSON(matrix) }}

    - name: Restore gfxmatrix
      id: program
      if: steps.prepare.outputs.cache-dir != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.program-dir }}
        key: ${{ steps.prepare.outputs.program-key }}

    # setup-go changes PATH for the caller's later steps, so it runs only if the runner has no usable Go.
    - name: Install Go
      if: steps.program.outputs.cache-hit != 'true' && steps.prepare.outputs.missing-go != ''
      uses: actions/setup-go@v6
      with:
        go-version: ${{ steps.prepare.outputs.missing-go }}
        cache: false

    # go.mod pins the Dagger SDK, which starts the CLI and the engine of its own release.
    - name: Build gfxmatrix on Dagger v0.21.7
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" "$GFXMATRIX_INPUT_PROGRAM_DIR"
      env:
        GFXMATRIX_INPUT_PROGRAM_DIR: ${{ steps.prepare.outputs.program-dir }}

    - name: Save gfxmatrix
      if: steps.prepare.outputs.cache-dir != '' && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.program-dir }}
        key: ${{ steps.prepare.outputs.program-key }}

    - name: Restore the compiler cache
      if: steps.prepare.outputs.cache-dir != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.cache-dir }}
        key: ${{ steps.prepare.outputs.cache-key }}
        restore-keys: ${{ steps.prepare.outputs.cache-prefix }}

    # This step fails unless the run is green. exec lets a cancellation's signal reach the script.
    - name: Build the matrix
      id: run
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        GFXMATRIX_INPUT_DIR: ${{ inputs.dir }}
        GFXMATRIX_INPUT_CONFIG: ${{ inputs.config }}
        GFXMATRIX_INPUT_ROCM: ${{ inputs.rocm }}
        GFXMATRIX_INPUT_GFX: ${{ inputs.gfx }}
        GFXMATRIX_INPUT_TIER: ${{ inputs.tier }}
        GFXMATRIX_INPUT_CELL: ${{ inputs.cell }}
        GFXMATRIX_INPUT_SHARD: ${{ inputs.shard }}
        GFXMATRIX_INPUT_BASELINE: ${{ inputs.baseline }}
        GFXMATRIX_INPUT_OUT: ${{ inputs.out }}
        GFXMATRIX_INPUT_VERBOSE: ${{ inputs.verbose }}
        GFXMATRIX_INPUT_FREE_DISK: ${{ inputs.free-disk }}
        GFXMATRIX_INPUT_FRESH: ${{ inputs.fresh }}
        GFXMATRIX_INPUT_FAIL_FAST: ${{ inputs.fail-fast }}
        GFXMATRIX_INPUT_PROGRAM_DIR: ${{ steps.prepare.outputs.program-dir }}
        GFXMATRIX_INPUT_CACHE_DIR: ${{ steps.prepare.outputs.cache-dir }}

    - name: Upload the output folder
      if: always() && steps.run.outputs.upload != '' && steps.prepare.outputs.can-upload == 'true'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ steps.run.outputs.upload }}
        include-hidden-files: true
        # A job that is run again finds the artifact of its first attempt.
        overwrite: true

    # Only this step gets the token, so that no build sees it.
    - name: Comment on the pull request
      if: ${{ !cancelled() && steps.prepare.outputs.comment-key != '' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
      env:
        GITHUB_TOKEN: ${{ github.token }}
        GFXMATRIX_INPUT_COMMENT_KEY: ${{ steps.prepare.outputs.comment-key }}
        GFXMATRIX_INPUT_RESULTS: ${{ steps.run.outputs.results }}
        GFXMATRIX_INPUT_PROGRAM_DIR: ${{ steps.prepare.outputs.program-dir }}

    - name: Save the compiler cache
      if: ${{ !cancelled() && steps.prepare.outputs.cache-dir != '' && steps.run.outputs.results != '' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.cache-dir }}
        key: ${{ steps.prepare.outputs.cache-key }}
