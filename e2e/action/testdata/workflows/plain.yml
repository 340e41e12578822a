on: push
jobs:
  build:
    runs-on: ubuntu-latest
    # The caller's own Go settings, none of which would build gfxmatrix for this runner.
    env:
      GOOS: windows
      GOFLAGS: -mod=vendor
      GOWORK: /absent/go.work
    steps:
      - uses: actions/checkout@v6
      - run: env | grep -E '^(PATH|GO)' | sort >"$RUNNER_TEMP/before"
      - id: matrix
        uses: gfxmatrix/gfxmatrix@main
      - run: |
          env | grep -E '^(PATH|GO)' | sort | diff "$RUNNER_TEMP/before" -
          echo "$VERDICT ${RESULTS#"$PWD"/}" >"$STORE/outputs"
          LC_ALL=C ls -A >"$STORE/workspace"
        env:
          VERDICT: ${{ steps.matrix.outputs.verdict }}
          RESULTS: ${{ steps.matrix.outputs.results }}
