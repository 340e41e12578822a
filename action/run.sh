#!/usr/bin/env bash
# Runs gfxmatrix with the action's inputs, and ends with its status.
source "$(dirname "$0")/common.sh"

out=$(input OUT)
out=${out:-gfxmatrix-out}
flags=(--out="$out" --shard="$(input SHARD)" --baseline="$(input BASELINE)" --cache-dir="$(input CACHE_DIR)")
if is_on FAIL_FAST; then
	flags+=(--fail-fast)
fi
if is_on FRESH; then
	flags+=(--fresh)
fi
if is_on VERBOSE; then
	flags+=(--verbose)
fi
if is_on FREE_DISK; then
	bash "$(dirname "$0")/free-disk.sh"
fi

# The reusable workflow reports each finding once, from its merge.
if is_on MERGED_LATER; then
	unset GITHUB_ACTIONS GITHUB_STEP_SUMMARY
fi

# TERM=dumb turns off the live grid, which a log cannot redraw. It is needed because act gives steps a terminal.
TERM=dumb with_project run_and_report "$out" "$(input PROGRAM_DIR)/gfxmatrix" run "${flags[@]}"
