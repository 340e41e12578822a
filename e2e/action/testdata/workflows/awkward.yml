on: push
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - id: odd
        uses: gfxmatrix/gfxmatrix@main
        with:
          dir: -a b; $(touch ran)
          config: |
            -a b; $(touch ran)/gfxmatrix.yaml
          gfx: |
            MI250X;
            gfx908:xnack-
          shard: " 1 / 1 "
          out: "--[out] `touch ran`\nverdict=red"
          artifact: ${{ github.ref }}
          cache: "False"
      # Refused, with the results of the step above still in its folder.
      - id: refused
        continue-on-error: true
        uses: gfxmatrix/gfxmatrix@main
        with:
          dir: -a b; $(touch ran)
          gfx: "--help\n::error::obeyed'\"; touch ran"
          out: "--[out] `touch ran`\nverdict=red"
          cache: false
      - run: |
          test ! -e ran
          test -f "$RESULTS"
          echo "${{ steps.odd.outputs.verdict }} ${RESULTS#"$PWD"/}" >"$STORE/outputs"
          echo "${{ steps.refused.outcome }} ${{ steps.refused.outputs.verdict }} [$STALE]" >"$STORE/refused"
        env:
          RESULTS: ${{ steps.odd.outputs.results }}
          STALE: ${{ steps.refused.outputs.results }}
