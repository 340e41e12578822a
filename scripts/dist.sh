#!/usr/bin/env bash
# Builds a release's archives and their checksums in dist/. VERSION names it; the default is git's.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
cp README.md "$staging"
mkdir -p dist

archives=()
for system in linux darwin; do
	for processor in amd64 arm64; do
		CGO_ENABLED=0 GOOS=$system GOARCH=$processor go build -trimpath -o "$staging/gfxmatrix" \
			-ldflags "-s -w -X github.com/gfxmatrix/gfxmatrix/internal/app.version=$version" ./cmd/gfxmatrix
		archives+=("gfxmatrix_${version}_${system}_$processor.tar.gz")
		tar -C "$staging" -czf "dist/${archives[${#archives[@]} - 1]}" gfxmatrix README.md
	done
done
cd dist
shasum -a 256 "${archives[@]}" | tee checksums.txt
