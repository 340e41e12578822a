package matrix

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/recipe"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestAWrongGuessIsNotTheProjectsFault(t *testing.T) {
	configureError := failedStep(job.StepBuild, "CMake Error at CMakeLists.txt:5 (message):\n  no clang, please\n")
	compileError := failedStep(job.StepBuild, "/src/a.cpp:1:2: error: declaration shadows a local variable\n").leaves(t, ownCode, false)
	hostOnly := &scriptedJob{report: job.Report{Steps: []job.StepRecord{{Name: job.StepBuild}}}}
	const adopted, ours = "built with b, since", "gfxmatrix chose -DOURS for this build"
	for name, c := range map[string]struct {
		builds []*scriptedJob
		// scripts are those that two cells run, one cell after the other.
		scripts string
		cause   results.Cause
		note    string
	}{
		"the first reading works":         {[]*scriptedJob{passedBuild(t)}, "first first", "", ""},
		"a fallback works":                {[]*scriptedJob{configureError, configureError, passedBuild(t)}, "first a b b", "", adopted},
		"one gets to the real error":      {[]*scriptedJob{configureError, configureError, compileError}, "first a b b", results.CompileError, adopted},
		"none works":                      {[]*scriptedJob{configureError}, "first a b first", results.ConfigureError, ours},
		"one passes without HIP":          {[]*scriptedJob{configureError, hostOnly, hostOnly, configureError}, "first a b first", results.ConfigureError, ours},
		"it cures a compile error":        {[]*scriptedJob{compileError, passedBuild(t)}, "first b b", "", adopted},
		"the compile error is a true one": {[]*scriptedJob{compileError}, "first b first", results.CompileError, "It also failed with b"},
	} {
		t.Run(name, func(t *testing.T) {
			p := onePlan()
			p.Jobs, p.Verify = 1, plan.VerifyIfBuilt
			p.Cells = append(p.Cells, plan.Cell{ID: "second", ROCm: "row", GFX: "gfx1101"})
			p.Builds = []plan.Build{{Workdir: ".", Script: "first", Choices: []string{"-DOURS"}, Fallbacks: []recipe.Fallback{
				{Build: "a", Change: "with a"}, {Build: "b", Change: "with b", AfterCompiling: true},
			}}}
			s := &scriptedRunner{builds: c.builds}
			for _, cell := range runScripted(t, p, s).cells {
				if notes := strings.Join(cell.Notes, "\n") + cell.Hint; cell.Cause != c.cause || !strings.Contains(notes, c.note) || c.note == "" && notes != "" || cell.Status == results.Flaky {
					t.Errorf("%s is %s for %q, with the notes %q", cell.ID, cell.Status, cell.Cause, notes)
				}
			}
			var scripts []string
			for _, request := range s.requests {
				scripts = append(scripts, request.Job.Steps[0].Script)
			}
			if got := strings.Join(scripts, " "); got != c.scripts {
				t.Errorf("ran %s, want %s", got, c.scripts)
			}
		})
	}
}

func TestEachFolderRunsItsOwnBuild(t *testing.T) {
	p := onePlan()
	p.Builds = []plan.Build{{Folder: "a", Workdir: "top/a", Script: "make a"}, {Folder: "b", Workdir: "top/b", Script: "make b"}}
	p.Cells[0].Axes = map[string]string{plan.WorkdirAxis: "b"}
	s := &scriptedRunner{builds: []*scriptedJob{passedBuild(t)}}
	runScripted(t, p, s)
	if j := s.requests[0].Job; j.Workdir != "top/b" || j.Steps[0].Script != "make b" {
		t.Errorf("ran %q in %s", j.Steps[0].Script, j.Workdir)
	}
}
