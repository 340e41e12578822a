# Asks a prepared row what it is and what it can compile, and sets up its compiler wrappers.
# $GFXMATRIX_PROBES has a line of compiler flags for each question; the answer to line N is
# probe-N, which exists only if the compiler refused.
# shellcheck disable=SC2317,SC2329 # The functions are called by name.

# shellcheck source=step.sh
. "$GFXMATRIX_SCRIPTS/step.sh"
# shellcheck source=toolchain.sh
. "$GFXMATRIX_SCRIPTS/toolchain.sh"

probe() {
	find_rocm
	if [[ -z $hipcc ]]; then
		: >"$out/no-hipcc"
		return 1
	fi
	cd "$GFXMATRIX_SRC" || return
	cat "$ROCM_PATH/.info/version" >"$out/version" 2>/dev/null || true
	"$hipcc" --version >"$out/banner" 2>/dev/null || true
	cat "$out/banner"
	if [[ -n ${GFXMATRIX_LIST_GPUS-} ]]; then
		"$ROCM_PATH/bin/rocm_agent_enumerator" >"$out/gpus" 2>/dev/null || true
	fi
	try_targets
	fingerprint >"$out/fingerprint"
	{ find -H /usr/include /usr/local/include "$ROCM_PATH/include" 2>/dev/null || true; } | LC_ALL=C sort | cksum >"$out/headers"
	write_wrappers
}

try_targets() {
	local flags number=0 working=()
	# Without the headers a question takes a tenth of the time.
	echo 'extern "C" __attribute__((global)) void empty() {}' >bare.hip
	while read -ra flags; do
		if "$hipcc" "${flags[@]}" -nogpuinc --cuda-device-only -c bare.hip -o bare.o </dev/null &>"$out/probe-$number"; then
			rm "$out/probe-$number"
			working=("${flags[@]}")
		fi
		number=$((number + 1))
	done <<<"$GFXMATRIX_PROBES"

	# One whole compile tells a compiler that lacks our targets from one that is broken.
	printf '#include <hip/hip_runtime.h>\n__global__ void empty() {}\n' >whole.hip
	((${#working[@]})) || working=(--offload-arch=gfx908)
	CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=$PWD/jobs "$hipcc" "${working[@]}" -c whole.hip -o whole.o
}

# fingerprint sums what decides the compiler's output. hipcc alone does not: it is a wrapper.
fingerprint() {
	local program
	echo "$ROCM_PATH"
	cat "$out/banner"
	{
		printf '%s\n' "$hipcc" "$ROCM_PATH"/{.info/version,bin/hipcc*,llvm/bin/clang{,++},amdgcn/bitcode/*}
		sed -n 's/^ "\([^"]*\)".*/\1/p' jobs | while read -r program; do
			echo "$program"
			ldd "$program" | sed -n 's/.*=> \(.*lib\(LLVM\|clang\).*\) (.*/\1/p'
		done
		grep -o '/[^"]*\.bc"' jobs | sed 's/[^/]*$//' | sort -u | while read -r folder; do printf '%s\n' "$folder"*.bc; done
	} 2>/dev/null | tr '\n' '\0' | xargs -0 readlink -f | sort -u | tr '\n' '\0' | xargs -0 cksum 2>/dev/null || true
}

# write_wrappers puts compiler.sh in front of each compiler. Around them lies a likeness of the
# installation, for builds that find ROCm by the place of hipcc.
write_wrappers() {
	local name real tree=$GFXMATRIX_ROW/wrappers
	mkdir -p "$tree/bin"
	for name in cc c++ gcc g++ clang clang++ amdclang amdclang++ hipcc; do
		real=$(type -P "$name") || continue
		printf '#!%s\nset -- %q "$@"\n. %q\n' "$BASH" "$real" "$GFXMATRIX_SCRIPTS/compiler.sh" >"$tree/bin/$name"
		chmod +x "$tree/bin/$name"
	done
	for real in "$ROCM_PATH"/{*,.info} "$ROCM_PATH"/bin/{hip,roc,amd,.hip}*; do
		name=$tree${real#"$ROCM_PATH"}
		[[ ! -e $real || -e $name ]] || ln -s "$real" "$name"
	done
}

use_toolchain
own_step probe probe
