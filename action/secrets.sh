#!/usr/bin/env bash
# Turns the reusable workflow's lines of NAME=value into masked variables of the job's later steps.
source "$(dirname "$0")/common.sh"

number=0
while read -r line; do
	((++number))
	line=${line%$'\r'}
	[[ $line && $line != '#'* ]] || continue
	[[ $line =~ ^([A-Za-z_][A-Za-z0-9_]*)=([^$'\r']*)$ ]] ||
		refuse "line $number of the secret env is not NAME=value; encode a value of several lines, such as with base64 -w0"
	# GitHub masks each whole line of the secret, but not the value alone.
	[[ -z ${BASH_REMATCH[2]} ]] || workflow_command add-mask "${BASH_REMATCH[2]}"
	printf '%s\n' "$line" >>"$GITHUB_ENV"
done <<<"$GFXMATRIX_INPUT_ENV"
