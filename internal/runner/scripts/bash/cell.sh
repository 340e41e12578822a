# Builds and tests one cell, and collects what is needed to judge it.

# shellcheck source=step.sh
. "$GFXMATRIX_SCRIPTS/step.sh"
# shellcheck source=toolchain.sh
. "$GFXMATRIX_SCRIPTS/toolchain.sh"
# shellcheck source=collect.sh
. "$GFXMATRIX_SCRIPTS/collect.sh"
# shellcheck source=capture.sh
. "$GFXMATRIX_SCRIPTS/capture.sh"

open_cache() {
	if ! mkdir -p "$GFXMATRIX_CCACHE/seen" || [[ -n $(find "$GFXMATRIX_CCACHE" -maxdepth 2 -type d ! -writable) ]]; then
		note "built without a compiler cache: $GFXMATRIX_CCACHE cannot be written"
		unset GFXMATRIX_CACHE
		return
	fi
	find "$GFXMATRIX_CCACHE/seen" -type f -mtime +30 -delete
	export GFXMATRIX_HEADERS=$scratch/headers
	mkdir "$GFXMATRIX_HEADERS"
	# A test may find its data by __FILE__, in any header.
	if [[ -n ${GFXMATRIX_INSTALLED-} ]] && ! { [[ -n ${GFXMATRIX_HAS_TESTS-} ]] && grep -rqIE '__FILE__|source_location' "$GFXMATRIX_SRC"; }; then
		export GFXMATRIX_RELATIVE_PATHS=yes
	fi
}

use_toolchain
PATH=$GFXMATRIX_ROW/wrappers/bin:$PATH
export HIPFLAGS=${HIPFLAGS:+$HIPFLAGS }$GFXMATRIX_HIPFLAGS
if [[ -n ${GFXMATRIX_HIPCC_FLAGS-} ]]; then
	export HIPCC_COMPILE_FLAGS_APPEND=${HIPCC_COMPILE_FLAGS_APPEND:+$HIPCC_COMPILE_FLAGS_APPEND }$GFXMATRIX_HIPCC_FLAGS
	export HIPCC_LINK_FLAGS_APPEND=${HIPCC_LINK_FLAGS_APPEND:+$HIPCC_LINK_FLAGS_APPEND }$GFXMATRIX_HIPCC_FLAGS
fi
for language in C CXX HIP; do
	launcher=CMAKE_${language}_COMPILER_LAUNCHER
	[[ -n ${!launcher-} ]] || export "$launcher=$GFXMATRIX_SCRIPTS/compiler.sh"
done
# A project that calls ccache by itself must not get another cell's objects either.
echo "$GFXMATRIX_ROW_KEY $GFXMATRIX_CELL_KEY" >"$scratch/key"
export CCACHE_EXTRAFILES=${CCACHE_EXTRAFILES:+$CCACHE_EXTRAFILES:}$scratch/key
[[ -z ${GFXMATRIX_CACHE-} ]] || open_cache 2>/dev/null
watch_compilers

mkdir -p "$GFXMATRIX_SRC/$GFXMATRIX_WORKDIR" && cd "$GFXMATRIX_SRC/$GFXMATRIX_WORKDIR" || exit
if [[ -n ${GFXMATRIX_GPU_TEST-} ]]; then
	step gpu-test "$GFXMATRIX_GPU_TEST"
	exit
fi

mark_start
if ! step build "$GFXMATRIX_BUILD"; then
	capture_crashes "$GFXMATRIX_BUILD"
	exit 1
fi
collect_device_code || exit
status=0
if [[ -n ${GFXMATRIX_TEST-} ]] && ! step test "$GFXMATRIX_TEST"; then
	status=1
	capture_crashes "$GFXMATRIX_TEST"
fi
collect_artifacts || exit
exit "$status"
