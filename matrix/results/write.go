package results

import (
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

	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // People read the file too.
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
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
