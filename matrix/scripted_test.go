package matrix

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// ownCode is a code object for ownTarget, and otherCode one that does not run on it.
const (
	ownTarget = "gfx1100"
	ownCode   = "../internal/rocm/codeobject/testdata/generic.hsaco"
	otherCode = "../internal/rocm/codeobject/testdata/second.o"
)

// scriptedJob is what a job is to leave.
type scriptedJob struct {
	report job.Report
	log    string
	// code holds the device code that the report refers to. Its index stands in for its digest.
	code   [][]byte
	cached bool
	err    error
}

// leaves adds a file with device code to the build step. Unless it is prebuilt, the step compiled it.
func (s *scriptedJob) leaves(t testing.TB, file string, prebuilt bool) *scriptedJob {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	digest, name := strconv.Itoa(len(s.code)), filepath.Base(file)
	s.code = append(s.code, content)
	s.report.DeviceFiles = append(s.report.DeviceFiles, job.DeviceFile{Name: name, Code: digest})
	if s.report.Step(job.StepBuild) == nil {
		s.report.Steps = slices.Insert(s.report.Steps, 0, job.StepRecord{Name: job.StepBuild})
	}
	if build := s.report.Step(job.StepBuild); !prebuilt {
		source := job.Source{Path: "/src/" + name + ".hip", Device: true, Object: "/src/" + name, Code: digest}
		build.Commands = append(build.Commands, job.Command{Sources: []job.Source{source}})
	}
	return s
}

// failedStep is a job whose one step printed a log and failed.
func failedStep(name, log string) *scriptedJob {
	return &scriptedJob{log: log, report: job.Report{Steps: []job.StepRecord{{Name: name, Exit: job.Exit{Code: 2}}}}}
}

func passedBuild(t testing.TB) *scriptedJob {
	t.Helper()
	return (&scriptedJob{report: job.Report{Steps: []job.StepRecord{{Name: job.StepBuild}}}}).leaves(t, ownCode, false)
}

// scriptedRunner is a row that is prepared without trouble. It answers builds, and installs of
// packages, from its lists, repeating the last answer.
type scriptedRunner struct {
	runner.Environment

	builds, installs []*scriptedJob
	probed           job.Probed

	mu       sync.Mutex
	requests []runner.Request
}

func (s *scriptedRunner) Open(context.Context, plan.Row, string) (runner.Environment, error) {
	return s, nil
}

func (*scriptedRunner) Image() string { return "" }

func (s *scriptedRunner) Run(_ context.Context, request runner.Request) (runner.Outcome, error) {
	answer := s.answer(request)
	out := runner.OutputIn(request.Dir)
	err := errors.Join(answer.err, os.MkdirAll(filepath.Join(out, job.DeviceCodeFolder), 0o755), os.WriteFile(filepath.Join(out, job.LogFile), []byte(answer.log), 0o644))
	for i, content := range answer.code {
		err = errors.Join(err, os.WriteFile(filepath.Join(out, job.DeviceCodeFolder, strconv.Itoa(i)), content, 0o644))
	}
	return runner.Outcome{Report: answer.report, Cached: answer.cached, Root: "/src"}, err
}

func (s *scriptedRunner) answer(request runner.Request) *scriptedJob {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := func(list *[]*scriptedJob) *scriptedJob {
		s.requests = append(s.requests, request)
		first := (*list)[0]
		if len(*list) > 1 {
			*list = (*list)[1:]
		}
		return first
	}
	switch j := request.Job; {
	case j.Cell != nil:
		return next(&s.builds)
	case j.Probe != nil:
		return &scriptedJob{report: job.Report{Probed: &s.probed}}
	case j.Install != nil && len(j.Install.Packages) > 0:
		return next(&s.installs)
	default:
		return &scriptedJob{report: job.Report{Installed: &job.Installed{Machine: job.Machine{Cores: 4}}}}
	}
}

// memoryRecorder keeps the results, and none of the files.
type memoryRecorder struct {
	mu    sync.Mutex
	row   results.Row
	cells []results.Cell
}

func (*memoryRecorder) Save(name string, _ io.Reader, _ fs.FileMode) (string, error) {
	return name, nil
}
func (*memoryRecorder) FollowLog(_, _ string) io.WriteCloser { return discardedLog{io.Discard} }
func (*memoryRecorder) Unused(name string) string            { return name }
func (*memoryRecorder) RowActivity(string, string)           {}
func (*memoryRecorder) CellActivity(string, string)          {}
func (*memoryRecorder) CellProgress(string, int)             {}
func (*memoryRecorder) Reproducer(results.Reproducer)        {}

func (m *memoryRecorder) RowReady(row results.Row) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.row = row
}

func (m *memoryRecorder) CellDone(cell results.Cell) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cells = append(m.cells, cell)
}

// onePlan is a plan of one cell, whose id is "cell".
func onePlan() *plan.Plan {
	return &plan.Plan{
		Grid:   plan.Grid{Rows: []plan.Row{{Name: "row", Image: "image"}}, Cells: []plan.Cell{{ID: "cell", ROCm: "row", GFX: ownTarget}}},
		Recipe: plan.Recipe{Builds: []plan.Build{{Workdir: ".", Script: "make -k"}}, InstallMissing: true},
		Policy: plan.Policy{Verify: plan.VerifyAlways},
		Limits: plan.Limits{Attempts: 3},
	}
}

func runScripted(t testing.TB, p *plan.Plan, s *scriptedRunner) *memoryRecorder {
	t.Helper()
	recorder, dir := &memoryRecorder{}, t.TempDir()
	Run(t.Context(), p, Options{Open: s.Open, Recorder: recorder, Source: dir, Scratch: dir})
	if len(recorder.cells) != len(p.Cells) {
		t.Fatalf("%d of %d cells were finished", len(recorder.cells), len(p.Cells))
	}
	return recorder
}
