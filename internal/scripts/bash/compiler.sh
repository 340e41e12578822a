#!/usr/bin/env bash
# Stands in front of every compiler of a cell: compiler.sh COMPILER ARGUMENT...
# It adds the compiler cache, and records clang's jobs and the commands that fail.

wrappers=$GFXMATRIX_ROW/wrappers/bin
# A build that clears the environment gets the plain compiler. CMake may launch a wrapper with this.
[[ -n ${GFXMATRIX_FAILED-} && $1 != "$wrappers"/* ]] || exec "$@"
PATH=${PATH//"$wrappers:"/}

# cache_key is what ccache takes for the compiler's identity.
cache_key() {
	local magic name names=(ROCM_PATH HIP_PATH HIP_DEVICE_LIB_PATH CCC_OVERRIDE_OPTIONS)
	key="$GFXMATRIX_ROW_KEY $(stat -Lc '%n %s %Y' "$compiler")"
	# A real compiler's output follows from its arguments, so cells share it. hipcc, and any other
	# wrapper, may read whatever the cell or the build has set.
	LC_ALL=C read -rn 4 magic <"$compiler"
	if [[ $magic != $'\x7fELF' || $compiler == *hipcc* ]]; then
		key+=" $GFXMATRIX_CELL_KEY"
		names+=("${!HIP@}" "${!HCC@}" "${!ROCM@}" DEVICE_LIB_PATH)
	fi
	for name in "${names[@]}"; do key+=" $name=${!name-}"; done
}

# base_folder lets ccache share work between private copies that lie in different folders. That
# makes __FILE__ relative, so it is not done for a source file that uses it.
base_folder() {
	local argument
	[[ -n ${GFXMATRIX_INSTALLED-} ]] || return
	for argument; do
		case $argument in
		/*.c | /*.cc | /*.cpp | /*.cxx | /*.cu | /*.hip) grep -qsE '__FILE__|source_location' "$argument" && return ;;
		esac
	done
	echo "$GFXMATRIX_SRC"
}

launcher=()
if [[ -n ${GFXMATRIX_CACHE-} && -z ${CCACHE_DISABLE-} ]] && compiler=$(type -P "$1"); then
	cache_key
	# The user's own settings could loosen what ccache compares.
	unset "${!CCACHE_@}"
	export CCACHE_DIR=$GFXMATRIX_CCACHE CCACHE_CONFIGPATH=/dev/null CCACHE_TEMPDIR=${TMPDIR:-/tmp}/ccache \
		CCACHE_COMPILERCHECK=string:$key CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=include_file_ctime
	# ccache skips the preprocessor while the headers that it saw are unchanged, and so would miss a
	# new one that hides them. This variable, which only Objective-C++ reads, is part of that shortcut's
	# key and not of the object's. It changes when a file comes or goes.
	export OBJCPLUS_INCLUDE_PATH=/gfxmatrix/$GFXMATRIX_CACHE
	base=$(base_folder "$@") && export CCACHE_BASEDIR=$base
	launcher=(ccache)
fi

# With -v, clang would list its jobs in our file and not where the caller reads them.
[[ " $* " == *' '@(-v|--verbose|-###)' '* ]] || export CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=$GFXMATRIX_CLANG_JOBS

# bash's own words about a signal would not name the compiler.
{ "${launcher[@]}" "$@" 2>&3 3>&-; } 3>&2 2>/dev/null
status=$?
((status)) || exit 0
printf '%s\0' "$PWD" "$@" >"$GFXMATRIX_FAILED/$$"
case $status in
132 | 134 | 135 | 136 | 137 | 139) echo "error: ${1##*/} terminated with signal $((status - 128)) [SIG$(kill -l "$status")]" >&2 ;;
esac
exit "$status"
