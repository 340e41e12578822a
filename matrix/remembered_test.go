package matrix

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// jobsOf lists the builds and the installs of packages that a runner was asked for.
func jobsOf(s *scriptedRunner) string {
	var names []string
	for _, request := range s.requests {
		if request.Job.Install != nil {
			names = append(names, "install")
		} else {
			names = append(names, "build")
		}
	}
	return strings.Join(names, " ")
}

func TestInstalledPackagesAreRememberedForTheNextRun(t *testing.T) {
	memory := t.TempDir()
	installed, gone := &scriptedJob{log: "installing\n"}, failedStep(job.StepInstall, "E: Unable to locate package rocprim-dev\n")
	for _, c := range []struct {
		name, want string
		fresh      bool
		install    *scriptedJob
		builds     []*scriptedJob
	}{
		{"the first run", "build install build", false, installed, []*scriptedJob{failedStep(job.StepBuild, lacksPrim), passedBuild(t)}},
		{"the next", "install build", false, installed, []*scriptedJob{passedBuild(t)}},
		{"a package that is gone, and no longer needed", "install build", false, gone, []*scriptedJob{passedBuild(t)}},
		{"a fresh run", "build", true, installed, []*scriptedJob{passedBuild(t)}},
		{"the run after that", "build", false, installed, []*scriptedJob{passedBuild(t)}},
	} {
		s, recorder, dir := &scriptedRunner{builds: c.builds, installs: []*scriptedJob{c.install}}, &memoryRecorder{}, t.TempDir()
		Run(t.Context(), onePlan(), Options{Open: s.Open, Recorder: recorder, Source: dir, Scratch: dir, Memory: memory, Fresh: c.fresh})
		if got := describeCell(recorder.cells[0]); jobsOf(s) != c.want || got != "pass after 1" {
			t.Errorf("%s: got %q by way of %q, want a pass by way of %q", c.name, got, jobsOf(s), c.want)
		}
		if listed := slices.Contains(recorder.row.Packages, "rocprim-dev"); listed != (c.install == installed && c.want != "build") {
			t.Errorf("%s: the row lists %q", c.name, recorder.row.Packages)
		}
	}
}

func TestAnInstallThatFailedForTheNetworkIsTriedAgainWithTheCell(t *testing.T) {
	down, lacking := &scriptedJob{err: errors.New(networkLog)}, failedStep(job.StepBuild, lacksPrim)
	s := &scriptedRunner{installs: []*scriptedJob{down, down, down, {log: "installing\n"}}, builds: []*scriptedJob{lacking, lacking, passedBuild(t)}}
	cell := runScripted(t, onePlan(), s).cells[0]
	if want := "build install install install build install build"; jobsOf(s) != want || !cell.Status.Passed() {
		t.Errorf("got %q by way of %q", describeCell(cell), jobsOf(s))
	}
}
