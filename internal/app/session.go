package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/secrets"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/output/record"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/engine"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/replay"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/matrix"
	"github.com/gfxmatrix/gfxmatrix/reports/live"
)

// session is what the builds of one command share: a copy of the source, the runners and the output
// folder.
type session struct {
	request Request
	options matrix.Options
	runners runners
	source  source.Snapshot
	masker  *secrets.Masker
	// These are nil in a command that writes no results.
	folder *output.Folder
	run    *results.Run
	record *record.Record
}

func openSession(ctx context.Context, r Request, p *plan.Plan) (_ *session, err error) {
	s := &session{request: r, runners: runners{containers: &engine.Runner{}, passes: &replay.Runner{}}, masker: secrets.NewMasker(nil)}
	defer func() {
		if err != nil {
			s.close(ctx)
		}
	}()
	if err := r.reachesRows(p); err != nil {
		return nil, err
	}
	if s.options.Secrets, err = r.secrets(p.Secrets); err != nil {
		return nil, err
	}
	var mirrors []string
	for _, row := range p.Rows {
		mirrors = append(mirrors, row.AptMirror)
	}
	s.masker = secrets.NewMasker(secrets.WithPasswords(s.options.Secrets, mirrors...))
	if s.options.CACerts, err = readCertificates(r.folder(), p.CACerts); err != nil {
		return nil, err
	}
	if s.options.Scratch, err = scratch.New(); err != nil {
		return nil, machineError{err}
	}
	if err := s.chooseRunners(); err != nil {
		return nil, err
	}
	return s, nil
}

// snapshot copies the source, for the builds that follow.
func (s *session) snapshot(ctx context.Context, p planned) (err error) {
	s.source.Release()
	s.source, err = p.listing.Snapshot(ctx)
	s.source.FailureNotes = append(s.source.FailureNotes, p.FailureNotes...)
	s.options.Source = s.source.Dir
	s.runners.containers.UseSource(s.source.Dir, s.source.Parts)
	// gpu-test needs the build's tree, which a stored pass lacks.
	if s.runners.passes.Digest = s.source.Digest; p.GPUTest != "" {
		s.runners.passes.Digest = ""
	}
	return sourceError(err)
}

// openOutput is for the commands that write results.
func (s *session) openOutput() (err error) {
	s.folder, err = output.Open(s.request.Out)
	return err
}

func (s *session) describeSource() *results.Source {
	return &results.Source{Commit: s.source.Commit, Digest: s.source.Digest}
}

// startRecord replaces the output folder's results with run, whose cells are yet to be built.
func (s *session) startRecord(run *results.Run, o record.Options) (err error) {
	s.run = run
	if s.record, err = record.Start(s.folder, run, o); err != nil {
		return machineError{err}
	}
	return nil
}

// build builds those of the plan's cells that the record has no result for.
func (s *session) build(ctx context.Context, p *plan.Plan) {
	view := live.Start(s.request.Progress, s.run, s.request.Display)
	defer view.Stop()
	options := s.options
	options.Recorder = recorder{s.folder, view, s.record, s.source.FailureNotes}
	options.Keep = func(id string) bool { return s.record.Cell(id).Status != results.Skipped }
	if s.request.FailFast {
		options.StopAfter = s.record.TurnsRed
	}
	matrix.Run(ctx, p, options)
}

// finish writes the final results and the reports. If ctx has ended, it returns that error.
func (s *session) finish(ctx context.Context) error {
	all, err := s.record.Finish(ctx.Err() != nil)
	if err := errors.Join(err, saveReports(s.folder, all), ctx.Err()); err != nil {
		return machineError{err}
	}
	return nil
}

// prepareRow prepares the row of the plan's first cell, and shows how that goes.
func (s *session) prepareRow(ctx context.Context, p *plan.Plan) (*matrix.PreparedRow, error) {
	view := live.Start(s.request.Progress, s.request.newRun(p), s.request.Display)
	defer view.Stop()
	return matrix.PrepareRow(ctx, p, s.options, view)
}

func (s *session) close(ctx context.Context) {
	if err := s.runners.containers.Close(ctx); err != nil {
		s.say("gfxmatrix: " + err.Error())
	}
	s.source.Release()
	if s.options.Scratch != "" {
		scratch.Remove(s.options.Scratch)
	}
	if s.folder != nil {
		s.folder.Close()
	}
}

// say prints each text as a line of progress.
func (s *session) say(texts ...string) {
	for _, text := range texts {
		fmt.Fprintln(s.request.Progress, words.NoCommand(words.Line(s.masker.Mask(text))))
	}
}
