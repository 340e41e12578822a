package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read decodes a results.json. It ignores fields that it does not know, and refuses a newer schema.
func Read(r io.Reader) (*Run, error) {
	decoder := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	var run Run
	err := decoder.Decode(&run)
	// The schema comes first: a newer one explains any field that did not fit its type.
	if run.Schema > Schema {
		return nil, fmt.Errorf("the results have schema %d and this gfxmatrix reads up to %d: upgrade gfxmatrix", run.Schema, Schema)
	}
	if err != nil {
		return nil, explain(err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, notResults("more text follows the JSON")
	}
	if err := run.validate(); err != nil {
		return nil, err
	}
	run.adoptReproducers()
	return &run, nil
}

func notResults(format string, args ...any) error {
	return fmt.Errorf("not a results.json of gfxmatrix: "+format, args...)
}

func explain(err error) error {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF):
		return notResults("it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return notResults("it is cut short")
	case errors.As(err, &syntax):
		return notResults("%w at byte %d", err, syntax.Offset)
	case errors.As(err, &mismatch) && mismatch.Field == "":
		return notResults("it holds a JSON %s", mismatch.Value)
	case errors.As(err, &mismatch):
		return notResults("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	default:
		return fmt.Errorf("reading the results: %w", err)
	}
}

func (r *Run) validate() error {
	if r.Schema < 1 {
		return notResults(`it has no "schema" number`)
	}
	if r.Cells == nil {
		return notResults(`it has no "cells"`)
	}
	seen := make(map[string]bool, len(r.Cells))
	for i, cell := range r.Cells {
		switch {
		case cell.ID == "" || cell.Status == "":
			return notResults(`cell number %d lacks its "id" or "status"`, i+1)
		case seen[cell.ID]:
			return notResults("it holds the cell %q twice", cell.ID)
		}
		seen[cell.ID] = true
	}
	return nil
}

// adoptReproducers keeps the links of a file that names its reproducers only in its findings.
func (r *Run) adoptReproducers() {
	if len(r.Reproducers) > 0 {
		return
	}
	for _, f := range r.Findings {
		if f.Reproducer != "" && len(f.Cells) > 0 {
			r.Reproducers = append(r.Reproducers, Reproducer{
				Signature: f.Signature,
				Cell:      f.Cells[0],
				Folder:    f.Reproducer,
				Files:     []string{reproScript},
				Note:      "the results do not say whether it was tried",
			})
		}
	}
}

// Write encodes the run as results.json. No list or map in it is null.
func (r *Run) Write(w io.Writer) error {
	out := *r
	out.Cells = amended(r.Cells, func(c *Cell) {
		c.Targets, c.Attempts = orEmpty(c.Targets), orEmpty(c.Attempts)
		if c.Axes == nil {
			c.Axes = map[string]string{}
		}
	})
	out.Findings = amended(r.Findings, func(f *Finding) { f.Cells = orEmpty(f.Cells) })
	out.Reproducers = amended(r.Reproducers, func(p *Reproducer) { p.Files = orEmpty(p.Files) })
	out.Known = amended(r.Known, func(k *KnownEntry) { k.Cells = orEmpty(k.Cells) })

	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

// amended returns a changed copy, which is never nil.
func amended[T any](items []T, amend func(*T)) []T {
	items = orEmpty(slices.Clone(items))
	for i := range items {
		amend(&items[i])
	}
	return items
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
