# Shrinks the file $name with C-Vise. Files leave a container only when its job ends, so each smaller
# one goes into the log, which is read while the job runs.
# shellcheck shell=bash disable=SC2154
repro=(env COMPILER= "SOURCE=$name" sh "$PWD/repro.sh")
write_test "${repro[@]}"
best=$(wc -c <"$name")

# report PERCENT prints the file, with how the compiler ends on it, if it has shrunk by so much.
report() {
	cp "$name" "copy/$name"
	local size status
	size=$(wc -c <"copy/$name")
	((size * 100 < best * (100 - $1))) || return 0
	# C-Vise may have been writing the file.
	(cd copy && ../interesting.sh) || return 0
	(cd copy && "${repro[@]}") >printed 2>&1
	status=$? best=$size
	echo "shrunk: $status $(gzip <printed | base64 -w0) $(gzip <"copy/$name" | base64 -w0)"
}

mkdir copy
cvise --tidy ${jobs:+--n "$jobs"} ./interesting.sh "$name" </dev/null >cvise.log 2>&1 &
while sleep 2 && kill -0 $! 2>/dev/null; do
	report 1
done
wait $! || {
	tail -n 20 cvise.log
	exit 1
}
report 0
