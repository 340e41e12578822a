package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gfxmatrix/gfxmatrix/internal/text"
)

// Read decodes a results.json. It ignores fields that it does not know, and refuses a newer schema.
func Read(r io.Reader) (*Run, error) {
	decoder := json.NewDecoder(text.Decode(r))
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
	run.migrate()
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
		return notResults("%w, at byte %d", err, syntax.Offset)
	case errors.As(err, &mismatch) && mismatch.Field == "":
		return notResults("it is not a JSON object")
	case errors.As(err, &mismatch):
		return notResults("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	default:
		return err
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
