# shellcheck shell=bash
# Functions for the scripts of the action and of the reusable workflow.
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

# output NAME VALUE sets an output of the step. The random delimiter keeps a value from setting others.
output() {
	local end=end-$RANDOM$RANDOM$RANDOM$RANDOM
	printf '%s<<%s\n%s\n%s\n' "$1" "$end" "$2" "$end" >>"$GITHUB_OUTPUT"
}

# workflow_command NAME TEXT prints a command for the runner, such as a warning, with the text escaped.
workflow_command() {
	local text=${2//%/%25}
	text=${text//$'\r'/%0D}
	printf '::%s::%s\n' "$1" "${text//$'\n'/%0A}"
}

# refuse TEXT ends the step with an error about its input.
refuse() {
	workflow_command error "gfxmatrix: $1"
	exit 2
}

# digest TEXT... prints a short hash of the texts, which is safe in a path, a cache key and a glob.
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

# run_and_report OUT COMMAND... runs a command that writes the output folder OUT. It sets the outputs verdict,
# results and upload, and returns the command's status.
run_and_report() {
	local results=$1/results.json before timing_before child status=0
	shift
	[[ $results == /* ]] || results=$PWD/$results
	before=$(stamp "$results")
	timing_before=$(timing "$results")
	"$@" &
	child=$!
	# On cancellation the runner signals only this shell, so pass the signal on.
	trap 'kill -TERM "$child"; wait "$child" || true' INT TERM
	wait "$child" || status=$?
	trap - INT TERM

	case $status in
	0) output verdict green ;;
	1) output verdict red ;;
	*) output verdict no-verdict ;;
	esac
	# A run that was refused writes no results of its own. It only marks an earlier run's as old.
	if [[ $(stamp "$results") != "$before" && ($status -lt 2 || $(timing "$results") != "$timing_before") ]]; then
		output results "$results"
		stage "${results%/*}"
	fi
	return "$status"
}

stamp() {
	[[ ! -f $1 ]] || stat -c '%i %y' -- "$1"
}

# timing RESULTS prints when the run began and how long it took, which tells one run from another.
timing() {
	[[ ! -f $1 ]] || echo "run $(grep -m 2 -E '^ *"(seconds|started)":' -- "$1")"
}

# stage OUT copies the files that gfxmatrix wrote there, but none of the user's, to a folder for upload.
# OUT itself will not do: upload-artifact reads its path as a glob, and fails on one invalid file name.
stage() (
	copy=$(mktemp -d "$work/upload.XXXXXX")
	cd "$1"
	odd='[\\:<>|*?]'
	if count=$(grep -c "$odd" gfxmatrix-files.txt); then
		workflow_command warning "gfxmatrix: the artifact lacks $count of the output's files, because GitHub allows none of \" : < > | * ? in a name"
	fi
	{
		printf '%s\n' results.json gfxmatrix-files.txt
		sed -n -e "/$odd/d" -e 's/^[0-9a-f]* "\(.*\)"$/\1/p' gfxmatrix-files.txt
	} | tar -c --ignore-failed-read --verbatim-files-from --files-from - | tar -x -C "$copy"
	output upload "$copy"
)
