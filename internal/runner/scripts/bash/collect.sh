# Sourced by cell.sh: picks out of a build tree the few files that leave it.
# shellcheck disable=SC2154 # out and scratch come from step.sh.

# Device code past this many bytes stays behind, and the file device/partial says so.
device_code_budget=$((256 << 20))

mark_start() {
	: >"$scratch/start"
	# File times advance in ticks of some milliseconds.
	sleep 0.011
}

# made_files lists what the build wrote, less the build systems' own compiler checks. It asks for
# both times because a source file may be dated in the future, or only have its mode changed.
made_files() {
	find "$GFXMATRIX_SRC" \( -name .git -o -name CMakeTmp -o -name CMakeScratch -o -name meson-private \
		-o -path '*/CMakeFiles/[0-9]*.[0-9]*.[0-9]*' ! -name '*.dir' ! -path '*.dir/*' \) -prune \
		-o -type f -newer "$scratch/start" -cnewer "$scratch/start" "$@" -print0
}

# collect_device_code copies each made file that may hold device code to device/N, and lists their
# names in device/names. Linked files come first: objects mostly repeat them.
collect_device_code() {
	local file magic number=0 used=0
	mkdir "$out/device" && : >"$out/device/names" || return
	while IFS= read -rd '' file; do
		LC_ALL=C read -rn 4 magic <"$file"
		[[ $magic == @($'\x7fELF'|'!<ar'|__CL|CCOB|BC*|$'\x03\x02\x23\x07') ]] || continue
		if ((used > device_code_budget)); then
			: >"$out/device/partial"
			break
		fi
		copy_device_code "$file" "$magic" "$out/device/$number" || return
		printf '%s\0' "${file#"$GFXMATRIX_SRC/"}" >>"$out/device/names"
		used=$((used + $(wc -c <"$out/device/$number")))
		number=$((number + 1))
	done < <({ made_files ! -name '*.o' && made_files -name '*.o'; } |
		LC_ALL=C xargs -0 -r grep -l --null -a -F -e amdgcn-amd -e .hip_fatbin -e __CLANG_OFFLOAD_BUNDLE__ \
			-e .llvm.offloading -e .rocm_kpack -e CCOB -e AMDGPU -e $'\x03\x02\x23\x07' --)
}

# copy_device_code FILE MAGIC DESTINATION leaves out the host code of a large file.
copy_device_code() {
	local magic
	if [[ $2 == $'\x7fELF' ]] && (($(wc -c <"$1") > 1 << 20)) &&
		objcopy -O binary --only-section=.hip_fatbin "$1" "$3" 2>/dev/null; then
		LC_ALL=C read -rn 4 magic <"$3"
		[[ $magic == @(__CL|CCOB) ]] && return
	fi
	cp "$1" "$3"
}

collect_artifacts() {
	local pattern match file found
	[[ -n ${GFXMATRIX_ARTIFACTS-} ]] || return 0
	shopt -s globstar nullglob dotglob
	while IFS= read -r pattern; do
		found=
		local IFS=
		for match in ./$pattern; do
			[[ -e $match || -L $match ]] || continue
			while read -rd '' file; do
				found=yes
				keep_artifact "$file" || return
			done < <(find "$match" \( -type f -o -type l \) -print0)
		done
		[[ -n $found ]] || note "the artifacts pattern $pattern matched nothing"
	done <<<"$GFXMATRIX_ARTIFACTS"
}

keep_artifact() {
	local name
	if [[ ! -f $1 || $(readlink -f "$1") != "$(readlink -f "$GFXMATRIX_SRC")"/* ]]; then
		note "the artifact ${1#./} was left out: it is a link that leads to no file of the build"
		return
	fi
	name=$(realpath --no-symlinks --relative-to=. "$1")
	while [[ $name == ../* ]]; do name=${name#../}; done
	name=$out/artifacts/$name
	mkdir -p "${name%/*}" && cp -fL "$1" "$name"
}
