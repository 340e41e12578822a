package results

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read decodes a results.json. It ignores fields that it does not know, and refuses a newer schema.
func Read(r io.Reader) (*Run, error) {
	decoder := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	var run Run
	err := run.decode(decoder)
	// The schema comes first: a newer one explains any field that did not fit its type.
	if run.Schema > Schema {
		return nil, fmt.Errorf("the results have schema %d and this gfxmatrix reads up to %d: upgrade gfxmatrix", run.Schema, Schema)
	}
	if err != nil {
		return nil, explain(err, decoder.InputOffset())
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

// decode takes the cells one at a time once the schema is known to be ours. In one piece, a large
// file would be in memory several times over.
func (r *Run) decode(decoder *json.Decoder) error {
	fields := map[string]json.RawMessage{}
	err := within(decoder, '{', "it is not a JSON object", func() error {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		if key == "cells" && string(fields["schema"]) == strconv.Itoa(Schema) {
			return r.decodeCells(decoder)
		}
		var value json.RawMessage
		err = decoder.Decode(&value)
		fields[fmt.Sprint(key)] = value
		return err
	})
	if err != nil {
		return err
	}
	rest, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return json.Unmarshal(rest, r)
}

func (r *Run) decodeCells(decoder *json.Decoder) error {
	r.Cells = []Cell{}
	return within(decoder, '[', `"cells" is not a list`, func() error {
		r.Cells = append(r.Cells, Cell{})
		return decoder.Decode(&r.Cells[len(r.Cells)-1])
	})
}

// within calls next for each member of the object or list that the decoder has come to.
func within(decoder *json.Decoder, opening json.Delim, otherwise string, next func() error) error {
	token, err := decoder.Token()
	if err != nil {
		return err
	}
	if token != opening {
		return notResults("%s", otherwise)
	}
	for decoder.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

func notResults(format string, args ...any) error {
	return fmt.Errorf("not a results.json of gfxmatrix: "+format, args...)
}

func explain(err error, offset int64) error {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF) && offset == 0:
		return notResults("it is empty")
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return notResults("it is cut short")
	case errors.As(err, &syntax):
		return notResults("%w, in the value at byte %d", err, offset)
	case errors.As(err, &mismatch):
		return notResults("%q cannot be a JSON %s", cmp.Or(mismatch.Field, "cells[]"), mismatch.Value)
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
