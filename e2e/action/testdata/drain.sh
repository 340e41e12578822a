# shellcheck shell=bash
# act closes a failed step's terminal without reading it to the end, which loses the step's last lines.
# As BASH_ENV, this holds such a step until all that it printed is in ACT_LOG.
wait_for_act() {
	local mark="drained $$." tries
	echo "$mark"
	for ((tries = 0; tries < 600; tries++)); do
		! grep -qF "$mark" "$ACT_LOG" || return 0
		sleep 0.05
	done
}
[[ ! -t 1 ]] || trap '(($? == 0)) || wait_for_act' EXIT
