package results

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
)

// Write encodes the run as results.json. No list or map in it is null.
func (r *Run) Write(w io.Writer) error {
	frame := *r
	frame.Cells = []Cell{}
	frame.Findings = amended(r.Findings, func(f *Finding) { f.Cells = orEmpty(f.Cells) })
	frame.Reproducers = amended(r.Reproducers, func(p *Reproducer) { p.Files = orEmpty(p.Files) })
	frame.Known = amended(r.Known, func(k *KnownEntry) { k.Cells = orEmpty(k.Cells) })
	text, err := indented(frame, "")
	if err != nil {
		return err
	}

	// The cells go into their list one at a time, so that a large file is never in memory whole.
	const cellsKey = "\n  \"cells\": ["
	before, after, _ := bytes.Cut(text, []byte(cellsKey))
	out := bufio.NewWriter(w) // keeps the first error for Flush
	fmt.Fprintf(out, "%s%s", before, cellsKey)
	separator := ""
	for _, cell := range r.Cells {
		cell.Targets, cell.Attempts = orEmpty(cell.Targets), orEmpty(cell.Attempts)
		if cell.Axes == nil {
			cell.Axes = map[string]string{}
		}
		text, err := indented(cell, "    ")
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n    %s", separator, text)
		separator = ","
	}
	fmt.Fprintf(out, "\n  %s\n", after)
	return out.Flush()
}

// indented leaves "<" and "&" as they are, since people read the file too.
func indented[T Run | Cell](value T, prefix string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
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
