package matrix

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

const (
	networkLog = "curl: (6) Could not resolve host: example.org\n"
	lacksPrim  = "k.hip:1:10: fatal error: 'rocprim/rocprim.hpp' file not found\n"
)

func describeCell(cell results.Cell) string {
	return strings.TrimSpace(fmt.Sprint(cell.Status, " ", cell.Cause)) + fmt.Sprintf(" after %d", len(cell.Attempts))
}

func TestOnlyTheInfrastructuresFailuresAreRetried(t *testing.T) {
	starved := failedStep(job.StepTest, "Killed\n")
	starved.report.Steps[0].OutOfMemory = true
	cachedWrongTarget := (&scriptedJob{cached: true}).leaves(t, otherCode, false)
	for want, builds := range map[string][]*scriptedJob{
		"pass after 1":                {cachedWrongTarget, passedBuild(t)},
		"flaky after 2":               {failedStep(job.StepBuild, networkLog), passedBuild(t)},
		"error network after 3":       {failedStep(job.StepBuild, networkLog)},
		"error out-of-memory after 2": {starved.leaves(t, ownCode, false)},
		"error toolchain after 1":     {{err: runner.Unusable("the engine went away")}, passedBuild(t)},
		"fail compile-error after 1":  {failedStep(job.StepBuild, "a.c:1:1: error: broken\n"), passedBuild(t)},
		"fail test-failure after 1":   {failedStep(job.StepTest, networkLog+"exited with code 137\n").leaves(t, ownCode, false), passedBuild(t)},
	} {
		if got := describeCell(runScripted(t, onePlan(), &scriptedRunner{builds: builds}).cells[0]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMissingLibraryIsInstalledOnceAndIsNoFlake(t *testing.T) {
	installed := &scriptedJob{log: "gfxmatrix: installing\n"}
	for _, c := range []struct {
		root, want, asked string
		install           *scriptedJob
	}{
		{"/opt/rocm", "pass after 1", "rocprim-dev", installed},
		{"/usr", "pass after 1", "librocprim-dev", installed},
		{"/usr", "fail compile-error after 1", "librocprim-dev", &scriptedJob{}},
		{"/usr", "error toolchain after 1", "librocprim-dev", failedStep(job.StepInstall, "E: Unable to locate package librocprim-dev\n")},
		{"/usr", "error network after 3", "librocprim-dev", &scriptedJob{err: errors.New(networkLog)}},
	} {
		s := &scriptedRunner{installs: []*scriptedJob{c.install}, probed: job.Probed{Toolchain: job.Toolchain{Root: c.root}}}
		if s.builds = []*scriptedJob{failedStep(job.StepBuild, lacksPrim)}; c.install == installed {
			s.builds = append(s.builds, passedBuild(t))
		}
		recorder := runScripted(t, onePlan(), s)
		if got := describeCell(recorder.cells[0]); got != c.want || s.requests[1].Job.Install.Packages[0] != c.asked {
			t.Errorf("got %q by way of %q, want %q by way of %s", got, s.requests[1].Job.Install.Packages, c.want, c.asked)
		}
		if noted := slices.Contains(recorder.row.Packages, c.asked); noted != (c.install == installed) {
			t.Errorf("%s: the row's notes are %q", c.want, recorder.row.Notes)
		}
	}
}

func TestOnlyASoundCompilerMakesATargetUnsupported(t *testing.T) {
	for printed, want := range map[string]results.Status{
		"clang: error: invalid target ID 'gfx1100'; format is a processor name followed by an optional colon-delimited list": results.Unsupported,
		"clang: error: cannot find ROCm device library for gfx1100; provide its path via '--rocm-path'":                      results.Error,
		"clang: error: cannot find ROCm device library; provide its path via '--rocm-path'":                                  results.Error,
		"Segmentation fault": results.Error,
	} {
		if got := runScripted(t, onePlan(), &scriptedRunner{probed: job.Probed{Refusals: []string{printed}}}).cells[0].Status; got != want {
			t.Errorf("%s: got %s, want %s", printed, got, want)
		}
	}
}

// randomAttempt is a job's records, with what is true of them.
type randomAttempt struct {
	*scriptedJob
	// excused says that it has no failure but known ones, and verified that nothing it built is amiss.
	excused, verified bool
}

func newRandomAttempt(t *testing.T, random *rand.Rand) randomAttempt {
	t.Helper()
	a := randomAttempt{scriptedJob: &scriptedJob{}, excused: true}
	build := job.StepRecord{Name: job.StepBuild}
	for i := range random.IntN(12) * random.IntN(2) {
		message := "old trouble"
		if random.IntN(10) == 0 {
			message, a.excused = "new trouble", false
		}
		output := fmt.Sprintf("f%d.hip:1:1: error: %s\n", i, message)
		a.log += output + fmt.Sprintf("make: *** [Makefile:2: f%d.o] Error 1\n", i)
		build.Exit.Code = 2
		// On this machine a compiler may run with no shim in front of it.
		if random.IntN(4) > 0 {
			source := fmt.Sprintf("/src/f%d.hip", i)
			build.Commands = append(build.Commands, job.Command{Args: []string{"/usr/bin/clang", "-c", source}, Dir: "/src", Source: source, Output: output, Exit: job.Exit{Code: 1}})
		}
	}
	switch random.IntN(16) {
	case 0:
		a.log, build.Exit.Code, a.excused = a.log+"make: *** No rule to make target 'gone.h', needed by 'all'.\n", 2, false
	case 1:
		a.log, build.Exit.Code, a.excused = a.log+networkLog, 6, build.Exit.Failed() && a.excused
	case 2:
		build.Exit, build.TimedOut, a.excused = job.Exit{Code: 137, Signal: 9}, true, false
	}
	a.report.Steps = []job.StepRecord{build}
	if tests := random.IntN(4); !build.Exit.Failed() && tests < 2 {
		a.report.Steps = append(a.report.Steps, job.StepRecord{Name: job.StepTest, Exit: job.Exit{Code: 8}, LogOffset: int64(len(a.log))})
		a.log += "1/2 Test #1: old trouble ..........***Failed    0.01 sec\n"
		if tests == 0 {
			a.log, a.excused = a.log+"2/2 Test #2: fresh ..........***Exception: SegFault  0.01 sec\n", false
		}
	}

	switch random.IntN(8) {
	case 0:
		a.verified = build.Exit.Failed()
	case 1:
		a.leaves(t, otherCode, false)
	case 2:
		a.leaves(t, ownCode, true).leaves(t, otherCode, false)
	case 3:
		a.leaves(t, ownCode, false).leaves(t, otherCode, false)
	case 4:
		a.leaves(t, ownCode, false).code[0] = a.code[0][:200]
		a.verified = build.Exit.Failed()
	default:
		a.leaves(t, ownCode, false)
		a.verified = true
	}
	return a
}

func TestNoRecordsAreGreenUnlessExcusedAndVerified(t *testing.T) {
	greens := map[results.Status]int{}
	for seed := range uint64(300) {
		random, s := rand.New(rand.NewPCG(seed, 0)), &scriptedRunner{}
		var attempts []randomAttempt
		for range 3 {
			attempts = append(attempts, newRandomAttempt(t, random))
			s.builds = append(s.builds, attempts[len(attempts)-1].scriptedJob)
		}
		p := onePlan()
		p.Known = []plan.Known{{Cells: []string{"cell"}, Match: "old trouble"}}
		cell := runScripted(t, p, s).cells[0]
		made := attempts[:len(s.requests)]
		last := made[len(made)-1]
		green := judge.Verdict(&results.Run{Cells: []results.Cell{cell}}) == results.Green
		if green {
			greens[cell.Status]++
		}
		deserved, outage := last.excused && last.verified, strings.Contains(last.log, networkLog)
		if green && !deserved || !green && deserved && !outage {
			t.Errorf("seed %d: the cell is %s, with excused %t and verified %t, after:\n%s", seed, describeCell(cell), last.excused, last.verified, last.log)
		}
		if slices.ContainsFunc(made[:len(made)-1], func(a randomAttempt) bool {
			return !strings.Contains(a.log, networkLog) || strings.Contains(a.log, "new trouble")
		}) {
			t.Errorf("seed %d: a real break was retried", seed)
		}
	}
	if greens[results.Pass] == 0 || greens[results.Known] == 0 {
		t.Errorf("the seeds reach too few kinds of green to show anything: %v", greens)
	}
}
