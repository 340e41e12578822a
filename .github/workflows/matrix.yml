# The reusable workflow: plans, builds each shard on a runner of its own, and merges them into the
# one check to require, "verdict". See docs/github-actions.md.
name: gfxmatrix

on:
  workflow_call:
    inputs:
      dir:
        description: The project's folder
        type: string
        default: .
      config:
        description: The configuration file. By default gfxmatrix.yaml in the project, if there is one
        type: string
      rocm:
        description: Build on this list of releases or named rows, in place of the configured ones
        type: string
      gfx:
        description: Build for this list of targets, products or families, in place of the configured ones
        type: string
      tier:
        description: Build only the cells of this tier of the configuration
        type: string
      fresh:
        description: Build every cell, even one that passed before. A scheduled run always does
        type: boolean
        default: false
      verbose:
        description: Print the lines of each cell's log as they come
        type: boolean
        default: true
      comment:
        description: Keep the report as one comment on the pull request. The calling job needs the permission to write to pull requests
        type: boolean
        default: false
      shards:
        description: How many runners share the plan; auto is one for each row
        type: string
        default: auto
      runs-on:
        description: The label of the runners
        type: string
        default: ubuntu-latest
      submodules:
        description: Check out the project's submodules too
        type: boolean
        default: false
    secrets:
      env:
        description: Lines of NAME=value, for the variables that gfxmatrix.yaml names as secrets
        required: false
      registry-logins:
        description: Lines of "REGISTRY USER PASSWORD", for the registries of private images
        required: false
    outputs:
      verdict:
        description: green, red or no-verdict
        value: ${{ jobs.verdict.outputs.verdict }}
      artifact:
        description: The name of the artifact that holds the merged output folder
        value: ${{ jobs.plan.outputs.artifact }}

env:
  # A schedule always runs on the default branch.
  ON_DEFAULT_BRANCH: ${{ github.event_name == 'schedule' || github.ref == format('refs/heads/{0}', github.event.repository.default_branch) }}

# "uses: ./" would mean the caller's repository, so each job checks out this file's own commit.
# fromJSON(toJSON(job)) is job, for an actionlint that does not know its workflow_* properties.
jobs:
  plan:
    runs-on: ${{ inputs.runs-on }}
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
      artifact: ${{ steps.plan.outputs.artifact }}
      baseline-key: ${{ steps.plan.outputs.baseline-key }}
      has-baseline: ${{ steps.baseline.outputs.cache-matched-key != '' }}
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: ${{ inputs.submodules && 'recursive' || 'false' }}
          persist-credentials: false
      - uses: actions/checkout@v6
        with:
          repository: ${{ fromJSON(toJSON(job)).workflow_repository }}
          ref: ${{ fromJSON(toJSON(job)).workflow_sha }}
          path: .gfxmatrix/tool
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: .gfxmatrix/tool/go.mod
          cache-dependency-path: .gfxmatrix/tool/go.sum
      - name: Plan
        id: plan
        run: bash .gfxmatrix/tool/action/plan.sh
        env:
          GFXMATRIX_INPUT_DIR: ${{ inputs.dir }}
          GFXMATRIX_INPUT_CONFIG: ${{ inputs.config }}
          GFXMATRIX_INPUT_ROCM: ${{ inputs.rocm }}
          GFXMATRIX_INPUT_GFX: ${{ inputs.gfx }}
          GFXMATRIX_INPUT_TIER: ${{ inputs.tier }}
          GFXMATRIX_INPUT_SHARDS: ${{ inputs.shards }}
          GFXMATRIX_INPUT_RUNS_ON: ${{ inputs.runs-on }}
          GFXMATRIX_INPUT_ALL: ${{ toJSON(inputs) }}
      # The default branch has no baseline: it stays red for as long as it is broken.
      - name: Find the default branch's last results
        id: baseline
        if: env.ON_DEFAULT_BRANCH != 'true'
        uses: actions/cache/restore@v5
        with:
          path: gfxmatrix-out/results.json
          key: ${{ steps.plan.outputs.baseline-key }}
          restore-keys: ${{ steps.plan.outputs.baseline-prefixes }}
      - name: Give every shard the same baseline
        if: steps.baseline.outputs.cache-matched-key != ''
        uses: actions/upload-artifact@v7
        with:
          name: ${{ steps.plan.outputs.artifact }}-baseline
          path: gfxmatrix-out/results.json
          overwrite: true

  shard:
    needs: plan
    runs-on: ${{ inputs.runs-on }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards || '[]') }}
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: ${{ inputs.submodules && 'recursive' || 'false' }}
          persist-credentials: false
      - uses: actions/checkout@v6
        with:
          repository: ${{ fromJSON(toJSON(job)).workflow_repository }}
          ref: ${{ fromJSON(toJSON(job)).workflow_sha }}
          path: .gfxmatrix/tool
          persist-credentials: false
      - name: Keep gfxmatrix out of the project's source
        run: echo '*' >.gfxmatrix/.gitignore
      - if: needs.plan.outputs.has-baseline == 'true'
        uses: actions/download-artifact@v8
        with:
          name: ${{ needs.plan.outputs.artifact }}-baseline
          path: .gfxmatrix/baseline
      - name: Read the secrets
        run: bash .gfxmatrix/tool/action/secrets.sh
        env:
          GFXMATRIX_INPUT_ENV: ${{ secrets.env }}
      - name: Log in to the registries
        run: bash .gfxmatrix/tool/action/login.sh
        env:
          GFXMATRIX_INPUT_LOGINS: ${{ secrets.registry-logins }}
      - uses: ./.gfxmatrix/tool
        with:
          dir: ${{ inputs.dir }}
          config: ${{ inputs.config }}
          rocm: ${{ inputs.rocm }}
          gfx: ${{ inputs.gfx }}
          tier: ${{ inputs.tier }}
          fresh: ${{ inputs.fresh || github.event_name == 'schedule' }}
          verbose: ${{ inputs.verbose }}
          shard: ${{ matrix.shard }}
          free-disk: true
          baseline: ${{ needs.plan.outputs.has-baseline == 'true' && '.gfxmatrix/baseline' || '' }}
          artifact: ${{ needs.plan.outputs.artifact }}-shard
        env:
          GFXMATRIX_INPUT_MERGED_LATER: "true"

  # This job keeps the caller's permissions, and runs none of the project's code. If it asked for the
  # permission to comment, GitHub would refuse to start the workflow for a caller that does not give it.
  verdict:
    needs: [plan, shard]
    # GitHub counts a skipped required job as passed, so this one always runs.
    if: always()
    runs-on: ${{ inputs.runs-on }}
    outputs:
      verdict: ${{ steps.whole.outputs.verdict || 'no-verdict' }}
    steps:
      - if: needs.plan.result == 'success' || inputs.comment
        uses: actions/checkout@v6
        with:
          repository: ${{ fromJSON(toJSON(job)).workflow_repository }}
          ref: ${{ fromJSON(toJSON(job)).workflow_sha }}
          path: .gfxmatrix/tool
          persist-credentials: false
      - if: needs.plan.result == 'success' || inputs.comment
        uses: actions/setup-go@v6
        with:
          go-version-file: .gfxmatrix/tool/go.mod
          cache-dependency-path: .gfxmatrix/tool/go.sum
      - if: needs.plan.result == 'success'
        uses: actions/download-artifact@v8
        with:
          pattern: ${{ needs.plan.outputs.artifact }}-shard-*
          path: ${{ runner.temp }}/shards
      - name: Merge
        id: merge
        if: needs.plan.result == 'success'
        run: exec bash .gfxmatrix/tool/action/merge.sh "$RUNNER_TEMP/shards" gfxmatrix-out
      - if: always() && steps.merge.outputs.upload != ''
        uses: actions/upload-artifact@v7
        with:
          name: ${{ needs.plan.outputs.artifact }}
          path: ${{ steps.merge.outputs.upload }}
          include-hidden-files: true
          overwrite: true
      - name: Keep the results as the baseline
        if: ${{ !cancelled() && env.ON_DEFAULT_BRANCH == 'true' && steps.merge.outputs.results != '' && needs.shard.result != 'cancelled' }}
        uses: actions/cache/save@v5
        with:
          path: gfxmatrix-out/results.json
          key: ${{ needs.plan.outputs.baseline-key }}${{ github.run_id }}-${{ github.run_attempt }}
      # Green results are not enough, because a failed shard's artifact may be from an earlier attempt.
      - name: Require every job to have passed
        id: whole
        if: always()
        run: |
          if [[ "$PLAN $SHARDS $MERGED" == "success success green" ]]; then
            echo verdict=green >>"$GITHUB_OUTPUT"
            exit 0
          fi
          [[ $MERGED != red ]] || echo verdict=red >>"$GITHUB_OUTPUT"
          echo "::error::gfxmatrix is not green. Plan: $PLAN; shards: $SHARDS; merged results: ${MERGED:-none}"
          exit 1
        env:
          PLAN: ${{ needs.plan.result }}
          SHARDS: ${{ needs.shard.result }}
          MERGED: ${{ steps.merge.outputs.verdict }}
      - name: Comment on the pull request
        if: ${{ !cancelled() && inputs.comment }}
        run: bash .gfxmatrix/tool/action/comment.sh
        env:
          GITHUB_TOKEN: ${{ github.token }}
          GFXMATRIX_INPUT_COMMENT_KEY: ${{ inputs.dir }} ${{ inputs.config }} ${{ inputs.rocm }} ${{ inputs.gfx }} ${{ inputs.tier }} ${{ inputs.runs-on }}
          # Green results are not shown beside a verdict that is not green.
          GFXMATRIX_INPUT_RESULTS: ${{ (steps.merge.outputs.verdict != 'green' || steps.whole.outputs.verdict == 'green') && steps.merge.outputs.results || '' }}
