// Package secrets keeps the values of secret variables out of what gfxmatrix writes. It is compiled
// into the agent, so it imports only the standard library and does no work at start-up.
package secrets

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
)

const (
	mask        = "***"
	resetColour = "\x1b[m"
)

// Masker replaces secrets with ***. It also finds them escaped, encoded in the common ways, or split by
// colour codes and invisible characters. It is safe for concurrent use.
type Masker struct {
	patterns []pattern
}

// NewMasker masks the values of the given variables.
func NewMasker(variables map[string]string) *Masker {
	var forms []string
	for _, value := range variables {
		forms = append(forms, formsOf(value)...)
	}
	slices.Sort(forms)
	m := &Masker{}
	for _, form := range slices.Compact(forms) {
		m.patterns = append(m.patterns, newPattern(form))
	}
	return m
}

// Empty reports whether there is nothing to mask.
func (m *Masker) Empty() bool { return len(m.patterns) == 0 }

// Mask returns text without the secrets.
func (m *Masker) Mask(text string) string {
	if m.Empty() {
		return text
	}
	raw := []byte(text)
	return string(appendMasked(nil, raw, m.find(raw, visiblePart(raw))))
}

// MaskFile rewrites a file without the secrets, in bounded memory. A missing file is no error.
func (m *Masker) MaskFile(name string) error {
	if m.Empty() {
		return nil
	}
	found, err := m.copyMasked(io.Discard, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || !found {
		return err
	}
	masked, err := os.Create(name + ".masked")
	if err != nil {
		return err
	}
	_, err = m.copyMasked(masked, name)
	if err := errors.Join(err, masked.Close()); err != nil {
		return err
	}
	return os.Rename(masked.Name(), name)
}

func (m *Masker) copyMasked(w io.Writer, name string) (found bool, err error) {
	file, err := os.Open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	masked := &stream{masker: m, out: w}
	_, err = io.Copy(masked, file)
	err = errors.Join(err, masked.Close())
	return masked.found, err
}

// span is a range of bytes.
type span struct{ start, end int }

// find returns where secrets are in raw, in order and without overlaps. It searches the raw bytes
// too, since a secret may be inside an escape sequence, such as the address of a hyperlink.
func (m *Masker) find(raw []byte, seen visible) []span {
	var spans []span
	for _, p := range m.patterns {
		spans = append(spans, p.findAll(raw)...)
		if len(seen.text) == len(raw) {
			continue
		}
		for _, s := range p.findAll(seen.text) {
			spans = append(spans, span{seen.rawOffset(s.start), seen.rawOffset(s.end-1) + 1})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := spans[:0]
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.start < joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

func appendMasked(out, raw []byte, secrets []span) []byte {
	done := 0
	for _, s := range secrets {
		out = append(append(out, raw[done:s.start]...), mask...)
		// The code that ended a colour may have gone with the secret.
		if bytes.IndexByte(raw[s.start:s.end], escape) >= 0 {
			out = append(out, resetColour...)
		}
		done = s.end
	}
	return append(out, raw[done:]...)
}
