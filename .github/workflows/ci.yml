name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # The runner has shellcheck.
      - name: Install the linters
        run: |
          go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - run: make lint

  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make test TESTFLAGS=-race

  module:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Install Dagger v0.21.7
        uses: dagger/dagger-for-github@v8.4.1
        with:
          version: 0.21.7
      - run: dagger call matrix

  # The reusable workflow, and through it the action, on one row.
  workflow:
    uses: ./.github/workflows/matrix.yml
    with:
      rocm: "6.2"
      shards: "2"
