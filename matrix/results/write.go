package results

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
)

// Write encodes the run as results.json. No list or map in it is null.
func (r *Run) Write(w io.Writer) error {
	file := *r
	file.Cells = amended(r.Cells, func(c *Cell) {
		c.Targets, c.Attempts = orEmpty(c.Targets), orEmpty(c.Attempts)
		if c.Axes == nil {
			c.Axes = map[string]string{}
		}
	})
	file.Findings = amended(r.Findings, func(f *Finding) { f.Cells, f.Workarounds = orEmpty(f.Cells), withFlags(f.Workarounds) })
	file.Reproducers = amended(r.Reproducers, func(p *Reproducer) { p.Files, p.Workarounds = orEmpty(p.Files), withFlags(p.Workarounds) })
	file.Known = amended(r.Known, func(k *KnownEntry) { k.Cells = orEmpty(k.Cells) })

	encoder := json.NewEncoder(indenter{w})
	encoder.SetEscapeHTML(false) // People read the file too.
	return encoder.Encode(file)
}

// indenter takes a whole JSON value in each write. The encoder's own indenting grows its buffer in small
// steps, which for a large run takes several times the file's size.
type indenter struct{ to io.Writer }

func (i indenter) Write(value []byte) (int, error) {
	var indented bytes.Buffer
	if err := json.Indent(&indented, value, "", "  "); err != nil {
		return 0, err
	}
	_, err := indented.WriteTo(i.to)
	return len(value), err
}

func withFlags(workarounds []Workaround) []Workaround {
	if workarounds == nil {
		return nil
	}
	return amended(workarounds, func(w *Workaround) { w.Flags = orEmpty(w.Flags) })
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
