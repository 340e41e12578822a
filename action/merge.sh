#!/usr/bin/env bash
# merge.sh DOWNLOADS OUT joins the downloaded shards in OUT, and ends with the status of the whole.
source "$(dirname "$0")/common.sh"

shopt -s nullglob
shards=("$1"/*/)
# download-artifact gives a lone artifact no folder of its own.
[[ ! -f $1/results.json ]] || shards=("$1")
((${#shards[@]})) || refuse "no shard left any results; the logs of the shards' jobs say why"

bash "$(dirname "$0")/build.sh" "$work"
run_and_report "$2" "$work/gfxmatrix" merge --out="$2" -- "${shards[@]}"
