#!/usr/bin/env bash
# Stands in front of every compiler of a cell: compiler.sh COMPILER ARGUMENT...
# It adds the compiler cache, and records clang's jobs and the commands that fail.

wrappers=$GFXMATRIX_ROW/wrappers/bin
# A build that clears the environment gets the plain compiler. CMake may launch a wrapper with this.
[[ -n ${GFXMATRIX_FAILED-} && $1 != "$wrappers"/* ]] || exec "$@"
PATH=${PATH//"$wrappers:"/}

command=("$@")
if [[ -n ${GFXMATRIX_CACHE-} && -z ${CCACHE_DISABLE-} ]] && compiler=$(type -P "$1"); then
	# shellcheck source=ccache.sh
	. "$GFXMATRIX_SCRIPTS/ccache.sh"
	use_ccache "$compiler" "$@"
fi

# With -v, clang would list its jobs in our file and not where the caller reads them.
[[ " $* " == *' '@(-v|--verbose|-###)' '* ]] || export CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=$GFXMATRIX_CLANG_JOBS

# bash's own words about a signal would not name the compiler.
{ "${command[@]}" 2>&3 3>&-; } 3>&2 2>/dev/null
status=$?
((status)) || exit 0
printf '%s\0' "$PWD" "$@" >"$GFXMATRIX_FAILED/$$"
case $status in
132 | 134 | 135 | 136 | 137 | 139) echo "error: ${1##*/} terminated with signal $((status - 128)) [SIG$(kill -l "$status")]" >&2 ;;
esac
exit "$status"
