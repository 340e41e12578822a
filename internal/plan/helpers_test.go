package plan

import (
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

const defaultFile = config.DefaultName

// files maps the paths in a project to their content.
type files map[string]string

var certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("any")}))

// fatal is what these helpers need of a test, a benchmark or a property.
type fatal interface {
	Helper()
	Fatal(args ...any)
	Errorf(format string, args ...any)
}

func (f files) writeTo(t fatal, dir string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// makeProject writes a Makefile project with this configuration and a few files to refer to.
func makeProject(t testing.TB, config string) string {
	t.Helper()
	return files{
		defaultFile: config, "Makefile": "a:\n\thipcc a.hip", "docker/Dockerfile": "", "samples/saxpy/Makefile": "",
		"install-deps.sh": "", "certs/proxy.pem": certificate,
	}.writeTo(t, t.TempDir())
}

func mustLoad(t fatal, dir string, s Selection) *Plan {
	t.Helper()
	p, err := Load(dir, "", s)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func planOf(t testing.TB, config string) *Plan {
	t.Helper()
	return mustLoad(t, makeProject(t, config), Selection{})
}

func cellIDs(p *Plan) []string {
	var ids []string
	for _, c := range p.Cells {
		ids = append(ids, c.ID)
	}
	return ids
}

func expectCells(t fatal, p *Plan, want string) {
	t.Helper()
	expect(t, "cells", cellIDs(p), strings.Fields(want))
}

func expect[T any](t fatal, what string, got, want T, options ...cmp.Option) {
	t.Helper()
	options = append(options, cmpopts.IgnoreUnexported(Known{}))
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// expectError wants the error to start with the first part and to hold the others.
func expectError(t fatal, err error, parts ...string) {
	t.Helper()
	for i, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || i == 0 && !strings.HasPrefix(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, parts)
			return
		}
	}
}

func readFile(t fatal, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
