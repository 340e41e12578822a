#!/usr/bin/env bash
# Lists the reusable workflow's shards, and names its artifacts and its baseline.
source "$(dirname "$0")/common.sh"

bash "$(dirname "$0")/build.sh" "$work"
with_project "$work/gfxmatrix" plan
wanted=$(input SHARDS)
shards=$(with_project "$work/gfxmatrix" plan --shards="${wanted:-auto}")
output shards "$shards"

# The name depends on the inputs, because one run may call the workflow several times.
output artifact "gfxmatrix-$(digest "$(input ALL)")"

# The baseline is looked up by these prefixes, from the most specific: the same tier, the same selection,
# then the same project. Cell ids do not depend on the selection, so the cells in common can be compared.
project=gfxmatrix-baseline-$(digest "$(input DIR)" "$(input CONFIG)")-
selection=$project$(digest "$(input ROCM)" "$(input GFX)" "$(input RUNS_ON)")-
tier=$selection$(digest "$(input TIER)")-
output baseline-key "$tier"
output baseline-prefixes "$tier"$'\n'"$selection"$'\n'"$project"
