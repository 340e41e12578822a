# Reduces input.ll to out/reduced.ll, for at most $seconds. The array compile is the command that
# crashes, and words are those of the crash's signature.
# shellcheck shell=bash disable=SC2154
reducer=$(command -v "$("${compile[0]}" -print-prog-name=llvm-reduce)") || exit 0

export LLVM_DISABLE_SYMBOLIZATION=1
printed=$("${compile[@]}" input.ll -o output 2>&1)
status=$?
{
	echo '#!/usr/bin/env bash'
	echo "printed=\$(timeout 60 $(printf '%q ' "${compile[@]}") \"\$1\" -o output 2>&1)"
	echo "[ \$? = $status ] || exit 1"
	for word in "${words[@]}" 'error in backend' 'Stack dump'; do
		[[ $printed != *"$word"* ]] || printf '[[ $printed == *%q* ]] || exit 1\n' "$word"
	done
} >interesting.sh
chmod +x interesting.sh

# The passes that would take the source lines away are left out. Their names differ by release.
passes=$("$reducer" --print-delta-passes 2>&1 | sed -n '/MIR:/q; s/^ *\([a-z][a-z-]*\)$/\1/p' |
	grep -vE 'debug|metadata|dbg|module-data' | paste -sd,)
timeout "$seconds" "$reducer" --test=./interesting.sh ${passes:+"--delta-passes=$passes"} input.ll >/dev/null 2>&1
echo $? >out/status
[ ! -f reduced.ll ] || mv reduced.ll out/
