package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/crash"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/matrix"
)

// ShrinkRequest holds the arguments of `gfxmatrix shrink`.
type ShrinkRequest struct {
	Request
	// Crash is a reproducer's folder. Row, if set, replaces the row that it names.
	Crash, Row string
	Jobs       int
}

// Shrunk is the smallest source so far, and the script that compiles it. File is empty if there is none.
type Shrunk struct {
	File, Script string
	Lines        int
}

// Shrink makes a reproducer's source small. Even with an error, it returns the best so far.
func Shrink(ctx context.Context, r ShrinkRequest) (Shrunk, error) {
	shrunk := Shrunk{Script: filepath.Dir(filepath.Join(r.Crash, crash.Script)) + string(filepath.Separator) + crash.Script}
	folder, err := crash.OpenFolder(r.Crash)
	if err != nil {
		return shrunk, err
	}
	origin := folder.Origin
	if r.Row != "" {
		origin = crash.Origin{Row: r.Row}
	}
	p, err := r.planRow(origin)
	if err != nil {
		return shrunk, err
	}
	s, err := openSession(ctx, r.Request, p)
	if err != nil {
		return shrunk, err
	}
	defer s.close(ctx)
	row, err := s.prepareAlone(ctx, p)
	if err != nil {
		return shrunk, s.mask(err)
	}

	began := time.Now()
	var first crash.Size
	err = folder.Shrink(ctx, row, crash.ShrinkOptions{
		Scratch: s.options.Scratch, Jobs: r.Jobs,
		Started: func(signature string, size crash.Size) {
			first = size
			if _, err := os.Stat(folder.Shrunk); err == nil {
				shrunk.File, shrunk.Lines = folder.Shrunk, size.Lines
			}
			s.say(fmt.Sprintf("Shrinking %s, holding on to: %s", words.Count(size.Lines, "line"), signature), "Ctrl-C keeps the best so far.")
		},
		Saved: func(size crash.Size) {
			shrunk.File, shrunk.Lines = folder.Shrunk, size.Lines
			s.say(fmt.Sprintf("%8s  %s, %s (%.1f%% left)", time.Since(began).Round(time.Second),
				words.Count(size.Lines, "line"), words.Count(size.Bytes, "byte"), 100*float64(size.Bytes)/float64(first.Bytes)))
		},
	})
	return shrunk, s.mask(cmp.Or(ctx.Err(), err))
}

// planRow plans one cell that only prepares a crash's row, and adds C-Vise to it.
func (r ShrinkRequest) planRow(origin crash.Origin) (*plan.Plan, error) {
	if origin.Row == "" {
		return nil, fmt.Errorf("%s does not name its row: give it with --rocm", crash.Script)
	}
	p, err := plan.Load(r.folder(), r.Config, plan.Selection{ROCm: []string{origin.Row}})
	if err != nil && r.Dir == "" && r.Config == "" {
		// The folder may have been downloaded from CI, so the project need not be here.
		var aloneErr error
		if p, aloneErr = planWithoutProject(origin); aloneErr == nil {
			err = nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the row %q: %w", origin.Row, err)
	}
	return p.ForTool("cvise", origin.Image), nil
}

func planWithoutProject(origin crash.Origin) (*plan.Plan, error) {
	dir, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove(dir)
	row, _ := json.Marshal(origin.Row) // A string always has a JSON form, which is YAML too.
	if origin.Image != "" {
		image, _ := json.Marshal(origin.Image)
		row = fmt.Appendf(nil, "{name: %s, image: %s}", row, image)
	}
	config := fmt.Sprintf("rocm: [%s]\ngfx: gfx90a\nbuild: exit\n", row)
	if err := os.WriteFile(filepath.Join(dir, "gfxmatrix.yaml"), []byte(config), 0o644); err != nil {
		return nil, err
	}
	return plan.Load(dir, "", plan.Selection{})
}

// prepareAlone prepares a plan's one row. It copies the source only if the row needs it.
func (s *session) prepareAlone(ctx context.Context, p *plan.Plan) (*preparedRow, error) {
	var err error
	if p.Setup != "" || p.Rows[0].Dockerfile != "" {
		loaded := planned{Plan: p}
		if loaded.listing, err = source.List(ctx, s.request.folder(), sourceOptions(p.Ignore, p.KeepGit, nil)); err == nil {
			err = s.snapshot(ctx, loaded)
		}
	} else {
		s.options.Source, err = os.MkdirTemp(s.options.Scratch, "empty-")
	}
	if err != nil {
		return nil, err
	}
	row, err := s.prepareRow(ctx, p)
	if _, failed := errors.AsType[matrix.NotPrepared](err); failed {
		return nil, machineError{fmt.Errorf("the row %q could not be prepared with C-Vise: %w", p.Rows[0].Name, err)}
	} else if err != nil {
		return nil, err
	}
	return &preparedRow{env: row, scratch: s.options.Scratch, base: job.Job{Toolchain: row.Build.Job.Toolchain, Env: p.Rows[0].Env}}, nil
}

// preparedRow runs a crash's scripts.
type preparedRow struct {
	env     runner.Environment
	scratch string
	// base is what each script's job starts from.
	base job.Job
}

func (p *preparedRow) Run(ctx context.Context, script, source string) (map[string]string, error) {
	return p.run(ctx, script, runner.Request{Source: source})
}

func (p *preparedRow) Follow(ctx context.Context, script, source string, log io.Writer) error {
	_, err := p.run(ctx, script, runner.Request{Source: source, Log: log})
	return err
}

func (p *preparedRow) run(ctx context.Context, script string, request runner.Request) (_ map[string]string, err error) {
	if request.Dir, err = os.MkdirTemp(p.scratch, "job-"); err != nil {
		return nil, machineError{err}
	}
	request.Title, request.Fresh, request.Job = "shrink", true, p.base
	request.Job.Steps, request.Job.Artifacts = []job.Step{{Name: job.StepBuild, Script: script}}, []string{crash.OutFolder + "/*"}
	outcome, err := p.env.Run(ctx, request)
	switch step := outcome.Report.Failed(); {
	case err != nil:
		return nil, machineError{err}
	case outcome.Report.Unusable != "":
		return nil, machineError{errors.New(outcome.Report.Unusable)}
	case step != nil:
		return nil, machineError{fmt.Errorf("its job in the row ended with the status %d", step.Exit.Code)}
	}
	return crash.ReadOut(filepath.Join(runner.OutputIn(request.Dir), job.ArtifactsFolder))
}
