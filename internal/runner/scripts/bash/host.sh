# Runs a job on this machine: host.sh SCRIPT. The job ends when stdin closes, which happens also
# when gfxmatrix is killed; no process of it outlives this script.

exec 3<&0 </dev/null
mark=GFXMATRIX_JOB=$GFXMATRIX_OUT
# With job control, the job does not inherit an ignored SIGINT.
set -m
env "$mark" bash "$GFXMATRIX_SCRIPTS/$1" 3<&- &
job=$!
{ read -r _ <&3 || kill -TERM -- "-$job"; } &>/dev/null &
watcher=$!
set +m
wait "$job" 2>/dev/null
status=$?
kill "$watcher" 2>/dev/null

# Daemons leave the step's process group, but not its environment.
for _ in 1 2 3 4 5; do
	strays=$(grep -lszxF "$mark" /proc/[0-9]*/environ)
	[[ -n $strays ]] || break
	# shellcheck disable=SC2086 # A list of numbers.
	kill -KILL ${strays//[^0-9$'\n']/} 2>/dev/null
done
exit "$status"
