package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestArgumentsReachTheCommandAsWritten(t *testing.T) {
	args := []Argument{
		Literal(`-DA=$GFX "b" $(id)`), Expanded("-DB=${CHIP^^} `id` \\ \" $$ORIGIN"), Expanded("-D${MATRIX_X}_${GFX#gfx}=${NONE:-on}"),
	}
	bash := exec.Command("bash", "-c", Line(nil, `printf '%s\n'`, args...))
	bash.Env = []string{"GFX=gfx90a:xnack-", "CHIP=gfx90a", "MATRIX_X=a b;$(id)"}
	out, err := bash.Output()
	want := []string{`-DA=$GFX "b" $(id)`, "-DB=GFX90A `id` \\ \" $ORIGIN", "-Da b;$(id)_90a:xnack-=on", ""}
	if got := strings.Split(string(out), "\n"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
