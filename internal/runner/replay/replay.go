// Package replay stores the jobs that passed in a folder, so that a run on a new engine need not repeat
// them. If all of a row's jobs are stored, its image is never pulled.
package replay

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/binary"
)

// Containers is the runner for the jobs that are not stored.
type Containers interface {
	// Resolve gives the row's image with its digest, and does not pull it.
	Resolve(ctx context.Context, row plan.Row) (string, error)
	Open(ctx context.Context, row plan.Row, source string) (runner.Environment, error)
}

// Runner wraps the runner for containers, and answers from the stored passes where it can.
type Runner struct {
	Containers Containers
	// Dir holds the passes; without it, nothing is kept. Scratch is a folder for temporary files.
	Dir, Scratch string
	// Digest identifies the source. Without it, nothing is kept either.
	Digest string

	trimmed sync.Once
}

// Open delays pulling the image only if a cell has passed in it with this source. Otherwise it pulls at
// once, so that a failed pull is reported as a failure of the row, not of a cell.
func (r *Runner) Open(ctx context.Context, row plan.Row, project string) (runner.Environment, error) {
	// Only building a Dockerfile tells which images it starts from.
	if r.Dir == "" || r.Digest == "" || row.Dockerfile != "" {
		return r.Containers.Open(ctx, row, project)
	}
	r.trimmed.Do(func() { trim(r.Dir, maxFolders, maxSize) })
	var err error
	if row.Image, err = r.Containers.Resolve(ctx, row); err != nil {
		return nil, err
	}
	e := &environment{runner: r, row: row, project: project, passes: openFolder(r.Dir, binary.Version(), row.Image, r.Digest)}
	if !e.passes.hasCells() {
		if _, err := e.prepared(ctx); err != nil {
			return nil, err
		}
	}
	return e, nil
}

type environment struct {
	runner  *Runner
	row     plan.Row
	project string
	passes  folder

	// preparing guards container and postponed, and is held while the image is pulled.
	preparing sync.Mutex
	// container is nil until a job has to run.
	container runner.Environment
	// postponed are the jobs with Keep set that were replayed, and so have not changed the container yet.
	postponed []runner.Request

	mu sync.Mutex
	// history is a hash of the jobs that have changed the row.
	history string
	// changes is incremented when such a job starts and when it ends, so it is odd while one runs.
	changes int
}

func (e *environment) Image() string { return e.row.Image }

func (e *environment) Run(ctx context.Context, request runner.Request) (runner.Outcome, error) {
	switch {
	case request.Keep:
		return e.change(ctx, request)
	case request.Job.Cell != nil && request.Source == e.project:
		return e.build(ctx, request)
	default:
		return e.run(ctx, request)
	}
}

func (e *environment) Shell(ctx context.Context, request runner.Request, command []string) (int, error) {
	container, err := e.prepared(ctx)
	if err != nil {
		return 0, err
	}
	return container.Shell(ctx, request, command)
}

func (e *environment) ContainerID(ctx context.Context, request runner.Request) (string, error) {
	container, err := e.prepared(ctx)
	if err != nil {
		return "", err
	}
	return container.ContainerID(ctx, request)
}

func (e *environment) state() (history string, changes int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.history, e.changes
}

func (e *environment) advance(history string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.history = history
	e.changes++
}

func (e *environment) build(ctx context.Context, request runner.Request) (runner.Outcome, error) {
	history, changes := e.state()
	name, err := cacheKey(history, request, "")
	if err != nil {
		return runner.Outcome{}, err
	}
	if outcome, found := e.passes.load(cellPrefix+name, request); found {
		return outcome, nil
	}
	outcome, err := e.run(ctx, request)
	// If the row changed meanwhile, it is not known which state of it the job saw.
	if _, now := e.state(); passed(outcome, err) && now == changes && changes%2 == 0 {
		e.passes.save(cellPrefix+name, request, outcome)
	}
	return outcome, err
}

// change runs or replays a job that prepares the row.
func (e *environment) change(ctx context.Context, request runner.Request) (outcome runner.Outcome, err error) {
	history, _ := e.state()
	name, err := cacheKey(history, request, request.Source)
	if err != nil {
		return outcome, err
	}
	e.advance(history)
	defer func() {
		// The probe stays out of the history. It varies with the selected cells, and each job holds its answer.
		if passed(outcome, err) && request.Job.Probe == nil {
			history = name
		}
		e.advance(history)
	}()
	if outcome, found := e.postpone(ctx, name, request); found {
		return outcome, nil
	}
	if outcome, err = e.run(ctx, request); passed(outcome, err) {
		e.passes.save(name, request, outcome)
		e.passes.noteClient(runtime.NumCPU())
	}
	return outcome, err
}

// postpone replays a job that prepares the row. It keeps the job and its input, in case a later job
// needs the real container.
func (e *environment) postpone(ctx context.Context, name string, request runner.Request) (runner.Outcome, bool) {
	e.preparing.Lock()
	defer e.preparing.Unlock()
	if e.container != nil {
		return runner.Outcome{}, false
	}
	later := request
	later.Log = nil
	var err error
	if later.Dir, err = os.MkdirTemp(e.runner.Scratch, "postponed-"); err == nil && request.Source != "" {
		later.Source = filepath.Join(later.Dir, "input")
		if err = os.Mkdir(later.Source, 0o755); err == nil {
			err = fsutil.Copy(ctx, request.Source, later.Source)
		}
	}
	if err != nil {
		return runner.Outcome{}, false
	}
	outcome, found := e.passes.load(name, request)
	if found {
		e.postponed = append(e.postponed, later)
	}
	// The number of jobs follows from the engine's cores, which only a running job can count. The stored
	// count holds for the client that stored it, also if its engine is a larger, remote one. A client of
	// another size is another machine, and its engine is taken to be no larger than itself.
	if installed := outcome.Report.Installed; installed != nil && !e.passes.isFromClient(runtime.NumCPU()) {
		installed.Machine.Cores = min(installed.Machine.Cores, runtime.NumCPU())
	}
	return outcome, found
}

func (e *environment) run(ctx context.Context, request runner.Request) (runner.Outcome, error) {
	container, err := e.prepared(ctx)
	if err != nil {
		return runner.Outcome{}, err
	}
	return container.Run(ctx, request)
}

// prepared pulls the image and runs the postponed jobs. After an error, the next call goes on from there.
func (e *environment) prepared(ctx context.Context) (runner.Environment, error) {
	e.preparing.Lock()
	defer e.preparing.Unlock()
	if e.container == nil {
		container, err := e.runner.Containers.Open(ctx, e.row, e.project)
		if err != nil {
			return nil, err
		}
		e.container = container
	}
	for ; len(e.postponed) > 0; e.postponed = e.postponed[1:] {
		request := e.postponed[0]
		switch outcome, err := e.container.Run(ctx, request); {
		case err != nil:
			return nil, err
		case outcome.Report.Unusable != "":
			return nil, runner.Unusable(outcome.Report.Unusable)
		case outcome.Report.Failed() != nil:
			return nil, fmt.Errorf("%s passed in an earlier run, but failed now that the row is needed again\n%s", request.Title, endOfLog(request.Dir))
		}
	}
	return e.container, nil
}

func passed(outcome runner.Outcome, err error) bool {
	return err == nil && outcome.Report.Unusable == "" && outcome.Report.Failed() == nil
}

func endOfLog(dir string) []byte {
	const size = 64 << 10
	log, err := os.Open(filepath.Join(runner.OutputIn(dir), job.LogFile))
	if err != nil {
		return nil
	}
	defer log.Close()
	_, _ = log.Seek(-size, io.SeekEnd) // A shorter log is read from its start.
	text, _ := io.ReadAll(log)
	return text
}
