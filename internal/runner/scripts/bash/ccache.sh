# Sourced by compiler.sh: sets ccache up so that it shares all that it may, and nothing else.
shopt -s extglob

# use_ccache PATH COMPILER ARGUMENT... sets command.
use_ccache() {
	local key argument source=
	cache_key "$1"
	shift
	for argument; do
		[[ $argument != [!-]*.@(c|cc|cpp|cxx|cu|hip) ]] || source=$argument
	done
	# The user's own settings could loosen what ccache compares.
	unset "${!CCACHE_@}"
	export CCACHE_DIR=$GFXMATRIX_CCACHE CCACHE_CONFIGPATH=/dev/null CCACHE_TEMPDIR=${TMPDIR:-/tmp}/ccache \
		CCACHE_COMPILERCHECK=string:$key CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=include_file_ctime
	# ccache skips the preprocessor while the headers that it saw are unchanged, and so would miss a
	# new one that hides them. This variable, which only Objective-C++ reads, is part of that shortcut's
	# key and not of the object's. It changes when a file comes or goes.
	OBJCPLUS_INCLUDE_PATH=/gfxmatrix/$GFXMATRIX_CACHE/$(headers_in_reach "$@")
	export OBJCPLUS_INCLUDE_PATH
	# Private copies on this machine lie in different folders. Sharing among them makes __FILE__
	# relative, so it is not done for a source file that uses it.
	if [[ -n ${GFXMATRIX_RELATIVE_PATHS-} ]] && ! { [[ $source == /* ]] && grep -qsE '__FILE__|source_location' "$source"; }; then
		export CCACHE_BASEDIR=$GFXMATRIX_SRC
	fi
	command=(ccache "$@")
	if [[ -f $source && " $* " == *' -c '* && ($1 == *hipcc || " $* " == *' -x hip '*) ]]; then
		spare_the_preprocessor "$@"
	fi
}

# headers_in_reach ARGUMENT... sums the names of the headers in a compile's own include folders, where
# the build may have put some. $GFXMATRIX_CACHE already stands for those of the source and the row.
headers_in_reach() {
	local previous argument folders present=()
	[[ -n $source ]] || return 0
	IFS=: read -ra folders <<<"${CPATH-}:${C_INCLUDE_PATH-}:${CPLUS_INCLUDE_PATH-}"
	[[ $source == */* ]] && folders+=("${source%/*}") || folders+=(.)
	for argument; do
		[[ $previous != -@(I|isystem|iquote|idirafter) ]] || folders+=("$argument")
		[[ $argument != -@(I|isystem|iquote|idirafter)?* ]] || folders+=("${argument#-@(I|isystem|iquote|idirafter)}")
		previous=$argument
	done
	for argument in "${folders[@]}"; do
		[[ ! -d $argument || $argument == -* ]] || present+=("$argument")
	done
	find -H "${present[@]}" -maxdepth 3 -regextype egrep -name CMakeFiles -prune -o \
		-regex '.*\.(h|hh|hpp|hxx|cuh|inc|inl|ipp|tcc|def)' -printf '%P\n' 2>/dev/null | LC_ALL=C sort | cksum
}

# cache_key PATH sets key, which ccache takes for the compiler's identity.
cache_key() {
	local magic name names=(ROCM_PATH HIP_PATH HIP_DEVICE_LIB_PATH CCC_OVERRIDE_OPTIONS)
	key="$GFXMATRIX_ROW_KEY $(stat -Lc '%n %s %Y' "$1")"
	# A real compiler's output follows from its arguments, so cells share it. hipcc, and any other
	# wrapper, may read whatever the cell or the build has set.
	LC_ALL=C read -rn 4 magic <"$1"
	if [[ $magic != $'\x7fELF' || $1 == *hipcc* ]]; then
		key+=" $GFXMATRIX_CELL_KEY"
		names+=("${!HIP@}" "${!HCC@}" "${!ROCM@}" DEVICE_LIB_PATH)
	fi
	for name in "${names[@]}"; do key+=" $name=${!name-}"; done
}

# spare_the_preprocessor COMPILER ARGUMENT... saves a third of a small HIP compile. On a miss ccache
# preprocesses, once for the host and once for each target, in the hope of a hit after all. For a
# source text that is new to the cache there is no such hope, so list-headers.sh names its headers.
spare_the_preprocessor() {
	local previous argument seen
	GFXMATRIX_DEPENDENCIES=
	for argument; do
		[[ $previous != -MF ]] || GFXMATRIX_DEPENDENCIES=$argument
		previous=$argument
	done
	if [[ " $* " != *' '@(-M|-Wp,)* ]]; then
		GFXMATRIX_DEPENDENCIES=$GFXMATRIX_HEADERS/$$.d
		command+=(-MD -MF "$GFXMATRIX_DEPENDENCIES")
	fi
	seen=$({ echo "$key ${*//"$GFXMATRIX_SRC"/}" && cat "$source"; } | cksum)
	seen=$GFXMATRIX_CCACHE/seen/${seen// /-}
	if [[ -n $GFXMATRIX_DEPENDENCIES && ! -e $seen ]]; then
		export GFXMATRIX_DEPENDENCIES CCACHE_DEPEND=1 CCACHE_PREFIX=list-headers.sh PATH=$PATH:$GFXMATRIX_SCRIPTS
	fi
	: 2>/dev/null >"$seen"
}
