#!/usr/bin/env bash
# Names the action's caches and its artifact, and finds out whether Go must be installed.
source "$(dirname "$0")/common.sh"
cd "$(dirname "$0")/.."

[[ $RUNNER_OS == Linux ]] || refuse "the action needs a Linux runner, and this one is $RUNNER_OS"

# The program's cache key is a hash of its source, because a branch or a tag can move.
program=$(find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -c -32)
output program-dir "$work/program-$program"
output program-key "gfxmatrix-program-$RUNNER_ARCH-$program"

# Go 1.21 and later know GOTOOLCHAIN, and can download the release that go.mod asks for.
if [[ $(cd / && GOTOOLCHAIN=local go env GOTOOLCHAIN 2>/dev/null) != local ]]; then
	output missing-go "$(sed -n 's/^go //p' go.mod)"
fi

# This id is the same in every run of a job, and differs between jobs. The engine has a volume for each
# cache folder, so on a shared engine it also keeps one repository's objects out of another's cache.
job=$(digest "$GITHUB_REPOSITORY" "$GITHUB_WORKFLOW" "$GITHUB_JOB" "$(input MATRIX)" \
	"$(input DIR)" "$(input CONFIG)" "$(input ROCM)" "$(input GFX)" "$(input TIER)" "$(input CELL)" "$(input SHARD)")

if is_on CACHE; then
	output cache-dir "$work/cache-$job"
	# GitHub's cache entries are immutable, so each run saves a new one and the next restores the newest.
	output cache-prefix "gfxmatrix-cache-$job-"
	output cache-key "gfxmatrix-cache-$job-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
fi

if is_on COMMENT; then
	output comment-key "$job"
fi

name=$(input ARTIFACT)
name=${name:-gfxmatrix-$GITHUB_JOB-$job}
shard=$(input SHARD | tr -cd 0-9/)
name=${name//[\"\\\/:<>|*?[:cntrl:]]/-}${shard:+-${shard//\//-of-}}

# A job may use the action more than once.
printf '%s\n' "$name" >>"$work/artifacts"
uses=$(grep -cxF -- "$name" "$work/artifacts")
((uses == 1)) || name+=-$uses
output artifact "$name"

# upload-artifact refuses to run on GitHub Enterprise Server, which it detects by the host's name.
server=${GITHUB_SERVER_URL:-https://github.com}
server=${server#*://}
server=${server%%[:/]*}
case ${server,,} in
github.com | *.ghe.com | *.localhost) output can-upload true ;;
*) workflow_command notice "gfxmatrix: nothing is uploaded on GitHub Enterprise Server; give the output \"folder\" to version 3 of upload-artifact" ;;
esac
