on: push
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - id: matrix
        uses: gfxmatrix/gfxmatrix@main
        with:
          gfx: gfx90a;gfx1030
          artifact: red
      - if: always()
        run: echo "$VERDICT ${RESULTS#"$PWD"/}" >"$STORE/outputs"
        env:
          VERDICT: ${{ steps.matrix.outputs.verdict }}
          RESULTS: ${{ steps.matrix.outputs.results }}
      - if: always()
        id: excused
        uses: gfxmatrix/gfxmatrix@main
        with:
          cell: test_gfx1030
          baseline: ${{ steps.matrix.outputs.results }}
          fail-fast: true
          artifact: excused
      - if: always()
        run: echo "${{ steps.excused.outcome }} ${{ steps.excused.outputs.verdict }}" >"$STORE/excused"
