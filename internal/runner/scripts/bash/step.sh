# Sourced by every job. A job leaves in $GFXMATRIX_OUT: log, step (the last one begun) and, if a
# step failed, status (its exit status, or "timeout").

out=$GFXMATRIX_OUT
log=$out/log
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
: >>"$log" || exit

# say MESSAGE adds a line of ours to the log.
say() { printf 'gfxmatrix: %s\n' "$*" >>"$log"; }

# note MESSAGE tells the user of something that does not change the verdict.
note() { printf '%s\n' "$*" >>"$out/notes"; }

# step NAME COMMAND runs a command in a process group of its own, and ends what it leaves behind.
step() {
	local pipe=$scratch/pipe pid logger timer='' status
	echo "$1" >"$out/step"
	# Room for the status and our last words, should the step fill the disk.
	head -c 65536 /dev/zero >"$scratch/ballast"
	# A pipe and not the file itself: a step that writes to /dev/stderr would truncate the file.
	rm -f "$pipe" && mkfifo "$pipe" || exit
	cat "$pipe" >>"$log" &
	logger=$!

	set -m
	# The exit keeps bash alive to name a last command that dies of a signal.
	bash -e -o pipefail -c "$2"$'\n\nexit' </dev/null >"$pipe" 2>&1 &
	pid=$!
	if [[ -n ${GFXMATRIX_TIMEOUT-} ]]; then
		{ sleep "$GFXMATRIX_TIMEOUT" && : >"$scratch/timed-out" && kill -KILL -- "-$pid"; } &>/dev/null &
		timer=$!
	fi
	set +m
	trap 'kill -KILL -- "-$pid" ${timer:+"-$timer"}; exit 143' TERM
	wait "$pid" 2>/dev/null
	status=$?
	trap - TERM
	kill -KILL -- "-$pid" ${timer:+"-$timer"} 2>/dev/null

	drain "$logger" || ((status)) || status=1
	((status)) || return 0
	local full
	full=$(head -c 65536 /dev/zero 2>&1 >"$scratch/room")
	rm -f "$scratch/ballast" "$scratch/room"
	[[ -z $full ]] || say "the disk is full: $full"
	if [[ -e $scratch/timed-out ]]; then
		say "$1 was stopped after $GFXMATRIX_TIMEOUT seconds"
		status=timeout
	fi
	echo "$status" >"$out/status"
	return 1
}

# drain PID waits for the logger, though not for a daemon that still holds the pipe. It fails if
# the log could not be written.
drain() {
	local timer status
	set -m
	{ sleep 2 && kill "$1"; } &>/dev/null &
	timer=$!
	set +m
	wait "$1" 2>/dev/null
	status=$?
	kill -KILL -- "-$timer" 2>/dev/null
	wait "$timer" 2>/dev/null
	((status != 1))
}

# own_step NAME FUNCTION runs one of our functions as a step, with the others at hand.
own_step() { step "$1" "out=\$GFXMATRIX_OUT; $(declare -f)"$'\n'"$2"; }
