on: push
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: gfxmatrix/gfxmatrix@main
        with:
          cache: false
        env:
          _EXPERIMENTAL_DAGGER_RUNNER_HOST: ${{ vars.ENGINE }}
