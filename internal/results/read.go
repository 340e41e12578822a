package results

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gfxmatrix/gfxmatrix/internal/text"
)

// Read decodes a results.json. It ignores fields that it does not know, and refuses a newer schema.
func Read(r io.Reader) (*Run, error) {
	// This decoder reads as it goes. encoding/json would first hold the whole text, which doubles the memory.
	decoder := jsontext.NewDecoder(text.Decode(r), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var run Run
	err := json.UnmarshalDecode(decoder, &run, json.WithUnmarshalers(json.UnmarshalFromFunc(readCell)))
	if _, mismatch := errors.AsType[*json.SemanticError](err); mismatch && run.Schema == 0 {
		run.Schema = laterSchema(decoder)
	}
	// The schema comes first: a newer one explains any field that did not fit its type.
	if run.Schema > Schema {
		return nil, fmt.Errorf("the results have schema %d and this gfxmatrix reads up to %d: upgrade gfxmatrix", run.Schema, Schema)
	}
	if err != nil {
		return nil, explain(err)
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, notResults("more text follows the JSON")
	}
	if err := run.validate(); err != nil {
		return nil, err
	}
	run.migrate()
	return &run, nil
}

// readCell decodes a cell, and keeps one copy of each text that it repeats.
func readCell(decoder *jsontext.Decoder, c *Cell) error {
	type plainCell Cell // Decoding this type does not call readCell again.
	err := json.UnmarshalDecode(decoder, (*plainCell)(c))
	if len(c.Failures) > 0 && c.Excerpt == c.Failures[0].Excerpt {
		c.Excerpt = c.Failures[0].Excerpt
	}
	c.Kernels = shareNames(slices.Clone(c.Kernels)) // The copy has no spare capacity.
	return err
}

// laterSchema looks for the schema's number in the rest of the text. It returns 0 if there is none.
func laterSchema(decoder *jsontext.Decoder) int {
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return 0
		}
		if decoder.StackDepth() == 1 && token.Kind() == '0' && decoder.StackPointer() == "/schema" {
			schema, _ := strconv.Atoi(token.String())
			return schema
		}
	}
}

func notResults(format string, args ...any) error {
	return fmt.Errorf("not a results.json of gfxmatrix: "+format, args...)
}

// explain says in plain words why a text could not be decoded.
func explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	mismatch, isMismatch := errors.AsType[*json.SemanticError](err)
	switch {
	case errors.Is(err, io.EOF):
		return notResults("it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF) && isSyntax:
		return notResults("it is cut short")
	case isSyntax:
		return notResults("%w, at byte %d", syntax.Err, syntax.ByteOffset)
	case isMismatch && mismatch.JSONPointer == "":
		return notResults("it is not a JSON object")
	case isMismatch && mismatch.Err != nil:
		return notResults("%q has a bad value: %w", fieldName(mismatch.JSONPointer), mismatch.Err)
	case isMismatch:
		kinds := map[jsontext.Kind]string{'{': "object", '[': "array", '"': "string", '0': "number", 't': "boolean", 'f': "boolean"}
		return notResults("%q cannot be a JSON %s", fieldName(mismatch.JSONPointer), kinds[mismatch.JSONKind])
	default:
		return err
	}
}

// fieldName turns /cells/3/id into cells.id.
func fieldName(pointer jsontext.Pointer) string {
	var names []string
	for name := range pointer.Tokens() {
		if _, err := strconv.Atoi(name); err != nil {
			names = append(names, name)
		}
	}
	return strings.Join(names, ".")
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
