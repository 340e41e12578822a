package app

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/secrets"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/output/record"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/engine"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/host"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/replay"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
	"github.com/gfxmatrix/gfxmatrix/internal/text"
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

// runners sends each row to the runner of its kind.
type runners struct {
	containers *engine.Runner
	// passes stands in front of containers.
	passes    *replay.Runner
	installed host.Runner
}

func (r runners) Open(ctx context.Context, row plan.Row, source string) (runner.Environment, error) {
	if row.Installed {
		return r.installed.Open(ctx, row, source)
	}
	return r.passes.Open(ctx, row, source)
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

// The folders in the cache folder.
const (
	containerCache = "ccache-containers"
	installedCache = "ccache-installed"
	storedPasses   = "passes"
	neededPackages = "packages"
)

// ownFiles are the caches and the baseline. They may lie in the project, but are no part of its source.
func (r Request) ownFiles() []string {
	var paths []string
	if r.CacheDir != "" {
		for _, name := range []string{containerCache, installedCache, storedPasses, neededPackages} {
			paths = append(paths, filepath.Join(r.CacheDir, name))
		}
	}
	if info, err := os.Stat(r.Baseline); err == nil && !info.IsDir() {
		paths = append(paths, r.Baseline)
	}
	return paths
}

// openOutput is for the commands that write results.
func (s *session) openOutput() (err error) {
	s.folder, err = output.Open(s.request.Out)
	return err
}

func (s *session) describeSource() *results.Source {
	return &results.Source{Commit: s.source.Commit, Digest: s.source.Digest}
}

func (s *session) chooseRunners() error {
	// A caller with no home keeps no cache between runs.
	caches := s.options.Scratch
	if dir, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(dir, "gfxmatrix"), 0o755) == nil {
		caches = filepath.Join(dir, "gfxmatrix")
	}
	if s.request.CacheDir != "" {
		var err error
		if caches, err = filepath.Abs(s.request.CacheDir); err == nil {
			err = os.MkdirAll(caches, 0o755)
		}
		if err != nil {
			return fmt.Errorf("--cache-dir: %w", err)
		}
		s.runners.containers.Cache = filepath.Join(caches, containerCache)
		s.runners.passes.Dir = filepath.Join(caches, storedPasses)
	}
	s.runners.containers.Scratch = s.options.Scratch
	s.runners.passes.Containers, s.runners.passes.Scratch = s.runners.containers, s.options.Scratch
	s.runners.installed = host.Runner{Scratch: s.options.Scratch, Cache: filepath.Join(caches, installedCache)}
	s.options.Open = s.runners.Open
	if project, err := filepath.Abs(s.request.folder()); err == nil {
		s.options.Memory = filepath.Join(caches, neededPackages, fmt.Sprintf("%.8x", sha256.Sum256([]byte(project))))
	}
	return nil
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

// mask takes the secrets out of an error's text. The error may be nil.
func (s *session) mask(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{err, s.masker.Mask(err.Error())}
}

type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

// reachesRows refuses the rows that a Dagger module cannot build, because they are on the caller's machine.
func (r Request) reachesRows(p *plan.Plan) error {
	if i := slices.IndexFunc(p.Rows, func(row plan.Row) bool { return row.Installed }); i >= 0 && r.Copied != nil {
		return fmt.Errorf("the row %q is a toolchain on your machine, which a Dagger module cannot reach: "+
			"build it with the CLI, `gfxmatrix run`, or choose other rows with --rocm", p.Rows[i].Name)
	}
	return nil
}

func (r Request) secrets(names []string) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range names {
		value, set := r.Secret(name)
		switch {
		case set:
			values[name] = value
		case r.Copied != nil:
			return nil, fmt.Errorf("the secret %[1]s was not given: add --secret-names %[1]s --secrets env://%[1]s", name)
		default:
			return nil, fmt.Errorf("the secret %s is not set: export it, empty if the build can do without", name)
		}
	}
	return values, nil
}

// readCertificates writes them out anew, so that nothing else in their files reaches a row.
func readCertificates(dir string, names []string) ([]byte, error) {
	var bundle []byte
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		content, err := os.ReadFile(name)
		if err == nil {
			content, err = io.ReadAll(text.Decode(bytes.NewReader(content)))
		}
		if err != nil {
			return nil, fmt.Errorf("ca-certs: %w", err)
		}
		for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" {
				bundle = append(bundle, pem.EncodeToMemory(block)...)
			}
		}
	}
	return bundle, nil
}
