# Publishes the archives of `make dist`, with their checksums, when a tag such as v1.2.0 is pushed.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # A release is built from source alone, not from a cache that another workflow wrote.
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - name: Build the archives
        run: VERSION=$GITHUB_REF_NAME make dist
      - name: Publish them
        run: |
          flags=(--verify-tag --title "$GITHUB_REF_NAME" --notes-file CHANGELOG.md)
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" dist/*.tar.gz dist/checksums.txt
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
