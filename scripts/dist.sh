#!/usr/bin/env bash
# Builds a release's archives and their checksums in dist/. VERSION names it; the default is git's.
# PLATFORMS narrows the list of systems and processors.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
staging=$(mktemp -d)
agents=internal/runner/binary/prebuilt
trap 'rm -rf "$staging" "$agents"' EXIT
cp README.md LICENSE "$staging"
mkdir -p dist
export CGO_ENABLED=0

archives=()
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
	system=${platform%/*} processor=${platform#*/}
	# Containers are always amd64. On Linux, an installed toolchain needs an agent for the machine itself.
	rm -rf "$agents"
	for target in amd64 $([[ $system != linux ]] || echo "$processor"); do
		GOOS=linux GOARCH=$target go build -trimpath -buildvcs=false -ldflags '-s -w' -o "$agents/$target" ./internal/agent/cmd
	done
	GOOS=$system GOARCH=$processor go build -trimpath -tags prebuilt -o "$staging/gfxmatrix" \
		-ldflags "-s -w -X github.com/gfxmatrix/gfxmatrix/internal/app.version=$version" ./cmd/gfxmatrix
	archives+=("gfxmatrix_${version}_${system}_$processor.tar.gz")
	tar -C "$staging" -czf "dist/${archives[${#archives[@]} - 1]}" gfxmatrix README.md LICENSE
done
cd dist
shasum -a 256 "${archives[@]}" | tee checksums.txt
