#!/usr/bin/env bash
# Deletes SDKs that come with GitHub's hosted runners, until the plan's images fit on the disk.
source "$(dirname "$0")/common.sh"

# A self-hosted runner's software is its owner's, and a remote engine has a disk of its own.
[[ ${RUNNER_ENVIRONMENT-} == github-hosted && -z ${_EXPERIMENTAL_DAGGER_RUNNER_HOST-} ]] || exit 0

# The run itself reports a configuration that cannot be planned.
images=$(with_project "$(input PROGRAM_DIR)/gfxmatrix" plan --disk --shard="$(input SHARD)" 2>/dev/null) || exit 0
# The engine itself and the builds need room too.
needed=$((images + 5))

free_gb() {
	df --block-size=GB --output=avail / | tr -cd 0-9
}

# Deleting takes minutes, so it stops as soon as there is enough room.
for folder in /usr/local/lib/android /usr/local/.ghcup /usr/share/dotnet /usr/share/swift /opt/hostedtoolcache/CodeQL; do
	(($(free_gb) < needed)) || exit 0
	echo "gfxmatrix: the plan needs about $needed GB and $(free_gb) GB are free, so $folder is deleted"
	sudo --non-interactive rm -rf -- "$folder" || break
done
(($(free_gb) >= needed)) ||
	workflow_command warning "gfxmatrix: the plan needs about $needed GB of disk, but $(free_gb) GB are free; use more shards, a larger runner or a remote engine"
