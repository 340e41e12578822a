package results_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// released holds files as releases wrote them. They are never changed: a new release adds its own.
var released = map[string]results.Verdict{
	"release-1.json":        results.Red,
	"release-1-shard.json":  results.Red,
	"release-1-merged.json": results.Red,
	"release-1-real.json":   results.Red,
	"release-2-real.json":   results.Red,
	"release-2-shard.json":  results.Green,
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func read(t *testing.T, text string) *results.Run {
	t.Helper()
	run, err := results.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func written(t *testing.T, run *results.Run) string {
	t.Helper()
	var out bytes.Buffer
	if err := run.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// leaves flattens JSON to its values by their paths.
func leaves(t *testing.T, text string) map[string]string {
	t.Helper()
	found := map[string]string{}
	var walk func(path string, raw json.RawMessage)
	walk = func(path string, raw json.RawMessage) {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		switch {
		case json.Unmarshal(raw, &object) == nil && len(object) > 0:
			for key, value := range object {
				walk(path+"."+key, value)
			}
		case json.Unmarshal(raw, &list) == nil && len(list) > 0:
			for i, value := range list {
				walk(path+"."+strconv.Itoa(i), value)
			}
		default:
			found[path] = string(raw)
		}
	}
	walk("", json.RawMessage(text))
	return found
}

func TestReleasedFilesOpenWhole(t *testing.T) {
	for name, verdict := range released {
		run := read(t, fixture(t, name))
		got := leaves(t, written(t, run))
		for path, want := range leaves(t, fixture(t, name)) {
			if got[path] != want {
				t.Errorf("%s: %s is %s, want %s", name, path, got[path], want)
			}
		}
		if judge.Verdict(run) != verdict {
			t.Errorf("%s is %s, want %s", name, judge.Verdict(run), verdict)
		}
	}
}

func TestReadTakesAFileHoweverItWasSaved(t *testing.T) {
	clean := fixture(t, "release-1.json")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(clean), &fields); err != nil {
		t.Fatal(err)
	}
	sorted, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"with a BOM":          "\ufeff" + clean,
		"with CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"by PowerShell":       utf16,
		"compact and sorted":  string(sorted),
		"with unknown fields": strings.NewReplacer(`"schema"`, `"later": {"cells": [1]}, "schema"`, `"id"`, `"watts": 3, "id"`).Replace(clean),
	} {
		if diff := cmp.Diff(read(t, clean), read(t, text)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestReadSaysWhatIsWrong(t *testing.T) {
	const cell = `{"id": "a", "status": "pass"}`
	for text, want := range map[string]string{
		`{"schema": 2, "cells": []}`:                "schema 2 and this gfxmatrix reads up to 1: upgrade",
		`{"cells": {"laid": ["out"]}, "schema": 2}`: "upgrade",
		`{"cells": [{"id": 1}], "schema": 2}`:       "upgrade",
		``:                                          "it is empty",
		`{"schema": 1, "cells": [` + cell:           "cut short",
		`{"schema": 1, "cells": [{"id": "a`:         "cut short",
		`{"schema": 1, "cells": []`:                 "cut short",
		`<html>`:                                    "invalid character '<'",
		`[]`:                                        "not a JSON object",
		`{"schema": 1, "cells": {}}`:                `"cells" cannot be a JSON object`,
		`{"schema": 1, "cells": [7]}`:               `"cells" cannot be a JSON number`,
		`{"schema": 1, "cells": [` + cell + `,]}`:   "invalid character ','",
		`{}`:                                    `no "schema"`,
		`{"cells": []}`:                         `no "schema"`,
		`{"schema": "1"}`:                       `"schema" cannot be a JSON string`,
		`{"schema": 1}`:                         `no "cells"`,
		`{"schema": 1, "cells": [{"id": 1}]}`:   `"cells.id" cannot be a JSON number`,
		`{"schema": 1, "cells": [{"id": "a"}]}`: "cell number 1 lacks",
		`{"schema": 1, "cells": []} {}`:         "more text follows",
		`{"schema": 1, "cells": [` + cell + `,` + cell + `]}`: `the cell "a" twice`,
	} {
		if _, err := results.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if _, err := results.Read(iotest.ErrReader(os.ErrPermission)); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestFileWithOnlyThePromisedFieldsKeepsItsReproducer(t *testing.T) {
	run := read(t, `{"schema": 1,
		"cells": [{"id": "a", "status": "crash", "cause": "compiler-crash", "signature": "s"}],
		"findings": [{"cause": "compiler-crash", "signature": "s", "cells": ["a"], "reproducer": "crashes/s"}]}`)
	if judge.Conclude(run); run.Findings[0].Reproducer != "crashes/s" {
		t.Errorf("got %+v", run.Findings)
	}
}

func TestWriteGivesScriptsNoNull(t *testing.T) {
	for _, run := range []*results.Run{{Schema: 1}, {
		Schema: 1, Cells: []results.Cell{{ID: "a", Status: results.Pass}}, Findings: []results.Finding{{}},
		Reproducers: []results.Reproducer{{}}, Known: []results.KnownEntry{{}},
	}} {
		text := written(t, run)
		if strings.Contains(text, "null") {
			t.Errorf("got %s", text)
		}
		if diff := cmp.Diff(run, read(t, text), cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWriteKeepsTextReadableAndValid(t *testing.T) {
	text := written(t, &results.Run{Schema: 1, Cells: []results.Cell{{
		ID: "a", Status: results.Fail, Evidence: "vector<T> & caf\xe9", Axes: map[string]string{"c": "3", "a": "1", "b": "2"},
	}}})
	for _, want := range []string{
		"\"evidence\": \"vector<T> & caf\ufffd\"",
		"\"a\": \"1\",\n        \"b\": \"2\",\n        \"c\": \"3\"",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %s", want, text)
		}
	}
	if strings.Contains(text, `"interrupted"`) || !strings.HasSuffix(text, "}\n") {
		t.Errorf("got %q", text)
	}
}

// The output folder frees the room that it has kept when it sees that the disk is full.
func TestWriteReturnsTheWritersError(t *testing.T) {
	closed, writer := io.Pipe()
	closed.CloseWithError(syscall.ENOSPC)
	for _, run := range []*results.Run{{Schema: 1}, read(t, fixture(t, "release-1.json"))} {
		if err := run.Write(writer); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v", err)
		}
	}
}
