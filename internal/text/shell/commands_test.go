package shell

import (
	"strings"
	"testing"
)

func TestCommands(t *testing.T) {
	for code, want := range map[string]string{
		`hipcc "-DA=b; c" 'x|y' # make`:                     ".: hipcc,-DA=b; c,x|y",
		`(cd a && make); cd b; cd /c; make -j"$JOBS"`:       "a: make / /c: make,-j?",
		`for d in a b; do cd $d; make ${d}.o; cd ..; done`:  "a: make,a.o / b: make,b.o",
		`time env A=b nice -n5 ccache ${CXX:-hipcc} ${A#b}`: ".: hipcc,?",
		"command -v ninja || \x00/bin/make `nproc`":         ".: command,-v,ninja / .: ?/bin/make,? / .: nproc",
		"make\nif then": ".: make (incomplete)",
	} {
		commands, complete := Commands(code)
		var lines []string
		for _, c := range commands {
			lines = append(lines, c.Dir+": "+strings.ReplaceAll(strings.Join(c.Words, ","), Unknown, "?"))
		}
		got := strings.Join(lines, " / ")
		if !complete {
			got += " (incomplete)"
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", code, got, want)
		}
	}
}

func TestNestedLoopsEnd(t *testing.T) {
	if _, complete := Commands(strings.Repeat("for a in 1 2 $a$a; do ", 60) + "make" + strings.Repeat("; done", 60)); complete {
		t.Error("all of the loops were followed")
	}
}
