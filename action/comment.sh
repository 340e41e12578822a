#!/usr/bin/env bash
# Keeps the report as one comment on the pull request. It never fails the job.
source "$(dirname "$0")/common.sh"

program=$(input PROGRAM_DIR)
program=${program:-$work}
key=$(digest "$GITHUB_WORKFLOW" "$(input COMMENT_KEY)")

if ! { bash "$(dirname "$0")/build.sh" "$program" && "$program/gfxmatrix" comment -- "$key" "$(input RESULTS)"; }; then
	workflow_command warning "gfxmatrix: the comment on the pull request is not up to date; this step's log says why"
fi
