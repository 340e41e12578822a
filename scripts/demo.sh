#!/usr/bin/env bash
# Builds the bundled example: in containers if there is an engine, or else on this machine's hipcc.
set -euo pipefail
cd "$(dirname "$0")/.."

if bin/gfxmatrix doctor >/dev/null; then
	exec bin/gfxmatrix run
fi

echo "Containers cannot be used (bin/gfxmatrix doctor says why), so the demo builds on this machine's hipcc."
PATH=$PATH:/opt/rocm/bin
if ! command -v hipcc >/dev/null; then
	if ! command -v apt-get >/dev/null; then
		echo "There is no hipcc either: start Docker, or install ROCm." >&2
		exit 3
	fi
	echo "Installing the hipcc package."
	as_root=(env DEBIAN_FRONTEND=noninteractive)
	((EUID == 0)) || as_root=(sudo "${as_root[@]}")
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" apt-get install -qq --yes --no-install-recommends hipcc g++ >/dev/null
fi
# Debian 12 has a hipcc that is too old for two of the default targets.
exec bin/gfxmatrix run --rocm host --gfx gfx906,gfx908,gfx90a,gfx1030
