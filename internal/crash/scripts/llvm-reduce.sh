# Reduces input.ll to out/reduced.ll, for at most $seconds. The array compile is the command that crashes.
# shellcheck shell=bash disable=SC2154
reducer=$(command -v "$("${compile[0]}" -print-prog-name=llvm-reduce)") || exit 0
test_argument=input.ll write_test "${compile[@]}" -o output

# The passes that would take the source lines away are left out. Their names differ by release.
passes=$("$reducer" --print-delta-passes 2>&1 | sed -n '/MIR:/q; s/^ *\([a-z][a-z-]*\)$/\1/p' |
	grep -vE 'debug|metadata|dbg|module-data' | paste -sd,)
timeout "$seconds" "$reducer" --test=./interesting.sh ${passes:+"--delta-passes=$passes"} input.ll >/dev/null 2>&1
echo $? >out/status
[ ! -f reduced.ll ] || mv reduced.ll out/
