package analysis_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cache"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
)

// clangCommand returns the command that hipcc would run.
func clangCommand(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath("hipcc"); err != nil {
		t.Skip(err)
	}
	hipcc := exec.Command("hipcc", append(args, "-###")...)
	hipcc.Env = append(os.Environ(), "HIPCC_VERBOSE=1")
	output, _ := hipcc.CombinedOutput() // The output is checked below.
	match := regexp.MustCompile(`hipcc-cmd: (.*)`).FindSubmatch(output)
	if match == nil {
		t.Fatalf("hipcc did not show its command:\n%s", output)
	}
	words := slices.DeleteFunc(cmdline.Split(string(match[1])), func(word string) bool { return word == "-###" })
	return exec.Command(words[0], words[1:]...)
}

// compile runs a command in the current folder without a cache, and returns the facts of its one source.
func compile(t *testing.T, args ...string) facts.Unit {
	t.Helper()
	root, _ := os.Getwd()
	var stderr strings.Builder
	cmd := clangCommand(t, args...)
	cmd.Stderr = &stderr
	units, err := cache.Run(cache.Settings{Source: root, Scratch: t.TempDir(), Analyzer: "test"}, cmd)
	if err != nil || len(units) != 1 || units[0].Unread != "" || units[0].Unmeasured > 0 {
		t.Fatalf("error %v, facts %+v, messages:\n%s", err, units, &stderr)
	}
	return units[0]
}

// problemsOf spells each problem as "line: wave size and kind".
func problemsOf(unit facts.Unit) []string {
	var found []string
	for _, device := range unit.Devices {
		for _, problem := range unit.Suspects(device) {
			at, kind := problem.Kernel.Position, "size"
			switch {
			case problem.Assumption != nil:
				at, kind = problem.Assumption.Position, string(problem.Assumption.Kind)
			case problem.TooMuchLDS:
				at, kind = problem.Launch.Position, "lds"
			case problem.Launch != nil:
				at, kind = problem.Launch.Position, "threads"
			}
			found = append(found, fmt.Sprintf("%3d: %d %s", at.Line, device.WaveSize, kind))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// wanted reads the comments of the form "want 64 ballot" in a source.
func wanted(t *testing.T, file string) []string {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	comment := regexp.MustCompile(`want (\d+ \w+)`)
	for i, line := range strings.Split(string(text), "\n") {
		for _, match := range comment.FindAllStringSubmatch(line, -1) {
			want = append(want, fmt.Sprintf("%3d: %s", i+1, match[1]))
		}
	}
	return want
}

// TestFaultyAndSoundPrograms compiles each file of testdata for a wave64 and a wave32 target at once.
// GFXMATRIX_TEST_HIPFLAGS can hold other sets of flags to try, separated by commas.
func TestFaultyAndSoundPrograms(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.hip")
	for _, file := range files {
		flagSets := []string{"-O2"}
		if name := filepath.Base(file); name == "ballots.hip" || name == "launches.hip" {
			flagSets = append(flagSets, "-O0 -g")
		}
		if own := os.Getenv("GFXMATRIX_TEST_HIPFLAGS"); own != "" {
			flagSets = strings.Split(own, ",")
		}
		for _, flags := range flagSets {
			t.Run(filepath.Base(file)+" "+flags, func(t *testing.T) {
				t.Parallel()
				unit := compile(t, append(strings.Fields(flags), "-std=c++17", "--offload-arch=gfx90a", "--offload-arch=gfx1030",
					"-c", file, "-o", filepath.Join(t.TempDir(), "out.o"))...)
				if diff := cmp.Diff(wanted(t, file), problemsOf(unit)); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		}
	}
}
