# shellcheck shell=bash
# What the scripts of the action and of the reusable workflow share.
set -euo pipefail

work=$RUNNER_TEMP/gfxmatrix
mkdir -p "$work"

# input NAME prints an input without the white space around it, as GitHub's own actions read theirs.
input() {
	local variable=GFXMATRIX_INPUT_$1 value
	value=${!variable-}
	value=${value#"${value%%[![:space:]]*}"}
	printf %s "${value%"${value##*[![:space:]]}"}"
}

# is_on NAME reads an input that is true or false.
is_on() {
	local value name=${1,,}
	value=$(input "$1")
	case ${value,,} in
	true) return 0 ;;
	false | '') return 1 ;;
	*) refuse "the input ${name//_/-} is \"$value\", which is neither true nor false" ;;
	esac
}

# output NAME VALUE sets an output of the step. No line of the value can pass for another output.
output() {
	local end=end-$RANDOM$RANDOM$RANDOM$RANDOM
	printf '%s<<%s\n%s\n%s\n' "$1" "$end" "$2" "$end" >>"$GITHUB_OUTPUT"
}

# tell COMMAND TEXT gives the runner a workflow command.
tell() {
	local text=${2//%/%25}
	text=${text//$'\r'/%0D}
	printf '::%s::%s\n' "$1" "${text//$'\n'/%0A}"
}

refuse() {
	tell error "gfxmatrix: $1"
	exit 2
}

# digest TEXT... is a short name for the texts, safe in a path, a cache key and a pattern.
digest() {
	printf '%s\0' "$@" | sha256sum | cut -c -12
}

# with_project COMMAND... runs a command with the selection's flags and the project's folder added.
with_project() {
	local dir
	dir=$(input DIR)
	"$@" --config="$(input CONFIG)" --rocm="$(input ROCM)" --gfx="$(input GFX)" \
		--tier="$(input TIER)" --cell="$(input CELL)" -- "${dir:-.}"
}

# judge OUT COMMAND... runs a command that writes the output folder OUT. It sets the outputs verdict,
# results and upload, and returns the command's status.
judge() {
	local results=$1/results.json before child status=0
	shift
	[[ $results == /* ]] || results=$PWD/$results
	before=$(stamp "$results")
	"$@" &
	child=$!
	# The runner cancels a step by a signal to its shell alone.
	trap 'kill -TERM "$child"; wait "$child" || true' INT TERM
	wait "$child" || status=$?
	trap - INT TERM

	case $status in
	0) output verdict green ;;
	1) output verdict red ;;
	*) output verdict no-verdict ;;
	esac
	# A run that was refused leaves an earlier run's results as they were.
	if [[ $(stamp "$results") != "$before" ]]; then
		output results "$results"
		stage "${results%/*}"
	fi
	return "$status"
}

stamp() {
	[[ ! -f $1 ]] || stat -c '%i %y' -- "$1"
}

# stage OUT copies what gfxmatrix wrote there, and none of the user's files, to a folder for upload.
# upload-artifact takes its path for a pattern, and refuses the whole folder for one odd file name.
stage() (
	copy=$(mktemp -d "$work/upload.XXXXXX")
	cd "$1"
	odd='[\\:<>|*?]'
	if count=$(grep -c "$odd" gfxmatrix-files.txt); then
		tell warning "gfxmatrix: the artifact lacks $count of the output's files, because GitHub allows none of \" : < > | * ? in a name"
	fi
	{
		printf '%s\n' results.json gfxmatrix-files.txt
		sed -n -e "/$odd/d" -e 's/^[0-9a-f]* "\(.*\)"$/\1/p' gfxmatrix-files.txt
	} | tar -c --ignore-failed-read --verbatim-files-from --files-from - | tar -x -C "$copy"
	output upload "$copy"
)
