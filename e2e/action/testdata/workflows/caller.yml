on: push
jobs:
  rocm:
    uses: ./.github/workflows/matrix.yml
    with:
      gfx: ${{ vars.GFX }}
      tier: ${{ vars.TIER }}
      shards: ${{ vars.SHARDS }}
    secrets:
      env: |
        TOKEN=${{ secrets.TOKEN }}
      registry-logins: ${{ vars.REGISTRY }} ci ${{ secrets.TOKEN }}
  # act starts no further job once a called workflow has failed.
  after:
    needs: rocm
    runs-on: ubuntu-latest
    steps:
      - run: echo "${{ needs.rocm.outputs.verdict }} ${{ needs.rocm.outputs.artifact }}" >"$STORE/outputs"
