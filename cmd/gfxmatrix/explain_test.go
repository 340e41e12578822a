package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func zipped(namesAndTexts ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i := 0; i < len(namesAndTexts); i += 2 {
		file, _ := w.Create(namesAndTexts[i])
		_, _ = io.WriteString(file, namesAndTexts[i+1])
	}
	_ = w.Close()
	return packed.String()
}

func TestExplainOpensEachFormOfLog(t *testing.T) {
	const (
		broken = "a.hip:1:1: error: one\nmake: *** [a.o] Error 1\nb.hip:1:1: error: two\nmake: *** [b.o] Error 1\n"
		outage = "curl: (6) Could not resolve host: files.example.org\n"
		failed = "##[error]Process completed with exit code 2.\n"
	)
	both := []string{":1 compile-error", ":3 compile-error"}
	run := zipped(
		"0_fetch.txt", outage+failed,
		"1_lint.txt", "probe.c:1:1: error: expected\nall is well\n",
		"2_build.txt", strings.Repeat("x", 1<<16-len(broken)-4)+"\n"+broken+failed,
		"build/3_make.txt", broken+failed,
	)
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"plain":               {broken, both},
		"gzip":                {gzipped(broken), both},
		"a run":               {run, []string{"2_build.txt:2 compile-error", "2_build.txt:4 compile-error", "0_fetch.txt:1 network"}},
		"an archive of files": {zipped("a.log", "all is well", "logs/b.log.gz", gzipped(outage)), []string{"logs/b.log.gz:1 network"}},
		"half a gzip file":    {gzipped(broken)[:30], []string{"read the log: unexpected EOF"}},
		"half an archive":     {run[:100], []string{"the zip archive is damaged or cut short: zip: not a valid zip file"}},
		"an empty archive":    {zipped(), []string{"the zip archive is empty"}},
	} {
		path := filepath.Join(t.TempDir(), "log")
		if err := os.WriteFile(path, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		file, _ := os.Open(path)
		failures, err := explainFile(file, 0, nil)
		_ = file.Close()
		var got []string
		if err != nil {
			got = append(got, err.Error())
		}
		for _, f := range failures {
			got = append(got, fmt.Sprintf("%s:%d %s", f.Log, f.Line, f.Cause))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s\n%s", name, diff)
		}
	}
}
