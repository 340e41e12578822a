package results

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Write encodes the run as results.json. No list or map in it is null.
func (r *Run) Write(w io.Writer) error {
	// This mirror of encoding/json/v2 writes as it goes. encoding/json holds a large run's text several times over.
	encoder := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return json.MarshalEncode(encoder, r, json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true))
}
