# Runs $GFXMATRIX_COMMAND as the step $GFXMATRIX_STEP, with no compiler cache: a row's setup, or a
# reproducer.

# shellcheck source=step.sh
. "$GFXMATRIX_SCRIPTS/step.sh"
# shellcheck source=toolchain.sh
. "$GFXMATRIX_SCRIPTS/toolchain.sh"

use_toolchain
cd "$GFXMATRIX_SRC" || exit
step "$GFXMATRIX_STEP" "$GFXMATRIX_COMMAND"
