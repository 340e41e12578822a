# Sourced by cell.sh: saves what a reproducer needs while the build tree still exists. Each suspect
# becomes a folder crash/N with the preprocessed source, the command (NUL-separated), and the
# device link that followed if that is what failed.
# shellcheck disable=SC2154 # out, log and scratch come from step.sh.

most_suspects=4

# watch_compilers has compiler.sh record the jobs that clang starts, and the commands that fail.
watch_compilers() {
	export GFXMATRIX_CLANG_JOBS=$scratch/jobs GFXMATRIX_FAILED=$scratch/failed
	mkdir "$GFXMATRIX_FAILED" && : >"$GFXMATRIX_CLANG_JOBS"
}

# capture_crashes COMMAND follows a step that failed. Its guesses err towards a crash; the diagnosis
# decides.
capture_crashes() {
	local suspects=0 certain='error in backend|LLVM ERROR|Stack dump:|clang.*failed due to signal'
	LC_ALL=C grep -qaiE "$certain|bug report|internal compiler|signal|Segmentation|Aborted|Assertion|Illegal instruction|unable to execute" "$log" || return 0
	capture_suspects
	((suspects == 0)) && LC_ALL=C grep -qaE "$certain" "$log" || return 0
	# The build called clang by its full path. Having every clang list its jobs would change what
	# `clang -v` tells CMake, so that is done only now, in a second pass that counts for nothing.
	mkdir "$scratch/again"
	printf '#!/bin/sh\nexec %q -p "$@"\n' "$(type -P mkdir)" >"$scratch/again/mkdir" && chmod +x "$scratch/again/mkdir"
	PATH=$scratch/again:$PATH out=$scratch/again log=$scratch/again/log CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=$GFXMATRIX_CLANG_JOBS step again "$1"
	capture_suspects
}

capture_suspects() {
	local compile link record command
	while ((suspects < most_suspects)) && IFS= read -r compile && IFS= read -r link; do
		capture_clang_job "$compile" "$link" && suspects=$((suspects + 1))
	done < <(unfinished_jobs)
	for record in "$GFXMATRIX_FAILED"/*; do
		[[ -f $record && $suspects -lt $most_suspects ]] || break
		mapfile -d '' command <"$record"
		[[ ${command[1]##*/} == *@(clang|hipcc)* && -s $scratch/jobs ]] && continue
		capture "${command[@]}" && suspects=$((suspects + 1))
	done
}

# unfinished_jobs prints, newest first, each compile whose output no later job took, and an empty
# line; or, where the device link took it and got no further, the compile and that link.
unfinished_jobs() {
	awk '
		/^ "/ && !/ "-E" / {
			job[++jobs] = $0
			count = split($0, word, /" "|"$|=|,/)
			for (i = 2; i <= count; i++) {
				if (word[i - 1] == "-o") output[jobs] = word[i]
				else if (word[i] in maker) { taken[maker[word[i]]] = 1; source[jobs] = maker[word[i]]; inputs[jobs]++ }
			}
			if (jobs in output) maker[output[jobs]] = jobs
		}
		END {
			for (j = jobs; j > 0; j--) {
				if (j in taken) continue
				if (job[j] ~ / "-cc1" /) print job[j] "\n"
				else if (job[j] ~ /^ "[^"]*lld" / && inputs[j] == 1) print job[source[j]] "\n" job[j]
			}
		}' "$scratch/jobs"
}

# split_job LINE sets words. clang puts each in double quotes, with backslashes as in a shell.
split_job() {
	local line=${1# \"}
	line=${line%\"}
	# shellcheck disable=SC2162 # Undoing the backslashes is the point.
	IFS=$'\x1f' read -a words <<<"${line//\" \"/$'\x1f'}"
}

capture_clang_job() {
	local words i folder=$PWD output
	split_job "$1"
	for i in "${!words[@]}"; do
		case ${words[i]} in
		-fdebug-compilation-dir=/* | -fcoverage-compilation-dir=/*) folder=${words[i]#*=} ;;
		-o) output=${words[i + 1]} ;;
		esac
	done
	[[ $output == /* ]] || output=$folder/$output
	# A job whose output is there did not fail.
	[[ -n $2 || ! -f $output ]] || return
	capture "$folder" "${words[@]}" || return
	[[ -n $2 ]] || return 0
	split_job "$2"
	printf '%s\0' "${words[@]}" >"$out/crash/$suspects/link"
}

# capture FOLDER COMMAND... preprocesses the command's source with the command's own options.
capture() {
	local folder=$1 saved=$out/crash/$suspects preprocess=()
	shift
	mkdir -p "$saved"
	printf '%s\0' "$@" >"$saved/command"
	echo "$folder" >"$saved/folder"
	while (($#)); do
		case $1 in
		-include-pch) [[ ${2-} == -Xclang ]] && shift; shift ;;
		-o | -MF | -MT | -MQ | -dependency-file | -header-include-file) shift ;;
		-c | -S | -emit-obj | -emit-llvm | -emit-llvm-bc | -fsyntax-only | -MD | -MMD | -MP | -sys-header-deps) ;;
		*) preprocess+=("$1") ;;
		esac
		shift
	done
	(cd "$folder" && timeout 120 "${preprocess[@]}" -E) </dev/null >"$saved/source" 2>/dev/null
	[[ -s $saved/source ]] || ! rm -r "$saved"
}
