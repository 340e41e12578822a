#!/usr/bin/env bash
# Lists the reusable workflow's shards, and names its artifacts and its baseline.
source "$(dirname "$0")/common.sh"

bash "$(dirname "$0")/build.sh" "$work"
with_project "$work/gfxmatrix" plan
wanted=$(input SHARDS)
shards=$(with_project "$work/gfxmatrix" plan --shards="${wanted:-auto}")
output shards "$shards"

# One run may call the workflow several times.
output artifact "gfxmatrix-$(digest "$(input ALL)")"

# Where the default branch never built this selection, another of the same project has cells in common.
project=gfxmatrix-baseline-$(digest "$(input DIR)" "$(input CONFIG)")-
selection=$project$(digest "$(input ROCM)" "$(input GFX)" "$(input RUNS_ON)")-
# Tiers keep the cells' ids, so the results of another tier, such as the night's, serve too.
tier=$selection$(digest "$(input TIER)")-
output baseline-key "$tier"
output baseline-prefixes "$tier"$'\n'"$selection"$'\n'"$project"
