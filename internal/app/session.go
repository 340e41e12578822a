package app

import (
	"context"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/project/source"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/engine"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/host"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/ui/live"
	"github.com/gfxmatrix/gfxmatrix/internal/ui/words"
	"github.com/gfxmatrix/gfxmatrix/matrix"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// session is what the builds of one command share: a copy of the source, the runners and the output
// folder.
type session struct {
	request Request
	options matrix.Options
	runners runners
	folder  *output.Folder
}

// runners sends each row to the runner of its kind.
type runners struct {
	containers *engine.Runner
	installed  host.Runner
}

func (r runners) Open(ctx context.Context, row plan.Row, source string) (runner.Environment, error) {
	if row.Installed {
		return r.installed.Open(ctx, row, source)
	}
	return r.containers.Open(ctx, row, source)
}

func openSession(ctx context.Context, r Request, p *plan.Plan) (_ *session, err error) {
	s := &session{request: r, runners: runners{containers: &engine.Runner{}}}
	defer func() {
		if err != nil {
			s.close(ctx)
		}
	}()
	if s.options.Secrets, err = r.secrets(p.Secrets); err != nil {
		return nil, err
	}
	if s.options.CACerts, err = readCertificates(r.folder(), p.CACerts); err != nil {
		return nil, err
	}
	if s.folder, err = output.Open(r.Out); err != nil {
		return nil, err
	}
	if s.options.Scratch, err = scratch.New(); err != nil {
		return nil, machineError{err}
	}
	if err := s.chooseRunners(); err != nil {
		return nil, err
	}
	s.options.Source = filepath.Join(s.options.Scratch, "source")
	ours := []string{s.options.Scratch, s.runners.installed.Cache}
	if s.runners.containers.Cache != "" {
		ours = append(ours, s.runners.containers.Cache)
	}
	err = source.Snapshot(ctx, r.folder(), s.options.Source, source.Options{Ignore: p.Ignore, KeepGit: p.KeepGit, Except: ours})
	if err != nil {
		return nil, machineError{err}
	}
	return s, nil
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
		s.runners.containers.Cache = filepath.Join(caches, "ccache-containers")
	}
	s.runners.containers.Scratch = s.options.Scratch
	s.runners.installed = host.Runner{Scratch: s.options.Scratch, Cache: filepath.Join(caches, "ccache-installed")}
	s.options.Runner = s.runners
	return nil
}

// build runs the plan's cells that the record still has as skipped.
func (s *session) build(ctx context.Context, p *plan.Plan, record *record) {
	pending := *p
	pending.Cells = slices.DeleteFunc(slices.Clone(p.Cells), func(cell plan.Cell) bool {
		return record.cell(cell.ID).Status != results.Skipped
	})
	view := live.Start(s.request.Progress, record.run, s.request.Display)
	defer view.Stop()
	options := s.options
	options.Recorder = recorder{record, view}
	if s.request.FailFast {
		options.StopAfter = record.turnsRed
	}
	matrix.Run(ctx, &pending, options)
}

func (s *session) close(ctx context.Context) {
	if err := s.runners.containers.Close(ctx); err != nil {
		fmt.Fprintln(s.request.Progress, words.NoCommand(words.Line("gfxmatrix: "+err.Error())))
	}
	if s.options.Scratch != "" {
		scratch.Remove(s.options.Scratch)
	}
	if s.folder != nil {
		s.folder.Close()
	}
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
			content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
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
