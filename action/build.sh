#!/usr/bin/env bash
# build.sh DIR builds this checkout's gfxmatrix in DIR, unless it is there already.
set -euo pipefail

[[ ! -x $1/gfxmatrix ]] || exit 0
cd "$(dirname "$0")/.."
# Ignore the caller's Go settings, which are meant for the caller's own code.
unset GOOS GOARCH GOEXPERIMENT
GOTOOLCHAIN=auto GO111MODULE=on GOWORK=off GOFLAGS=-mod=readonly CGO_ENABLED=0 \
	go build -trimpath -buildvcs=false -ldflags='-s -w' -o "$1/gfxmatrix" ./cmd/gfxmatrix
