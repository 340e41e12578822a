# write_test COMMAND... writes interesting.sh, which passes while the command fails as it does now. The
# command runs in the folder of the reducer's candidate, and gets the test's arguments too.
# shellcheck shell=bash disable=SC2154,SC2016 # words are those of the crash's signature.
write_test() {
	local printed status word started=$SECONDS
	printed=$(LLVM_DISABLE_SYMBOLIZATION=1 "$@" ${test_argument:+"$test_argument"} 2>&1)
	status=$?
	{
		echo '#!/usr/bin/env bash'
		echo "printed=\$(LLVM_DISABLE_SYMBOLIZATION=1 timeout $((10 * (SECONDS - started) + 30)) $(printf '%q ' "$@") \"\$@\" 2>&1)"
		echo "[ \$? = $status ] || exit 1"
		# A signature also has words of our own, which the compiler never prints.
		for word in "${words[@]}" 'error in backend' 'Stack dump'; do
			[[ $printed != *"$word"* ]] || printf '[[ $printed == *%q* ]] || exit 1\n' "$word"
		done
		# Valid code stays valid.
		[[ $printed == *[0-9]': error: '* ]] || echo '[[ $printed != *[0-9]": error: "* ]]'
	} >interesting.sh
	chmod +x interesting.sh
}
