// Package secrets keeps the values of secret variables out of what gfxmatrix writes.
package secrets

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	mask      = "***"
	chunkSize = 1 << 20
	// shortestDerived keeps a fragment of a secret, such as a line that is only a brace, from being
	// masked all over a log.
	shortestDerived = 8
)

// Masker replaces secrets, as they are and in the forms in which tools commonly print them.
type Masker struct {
	// forms is ordered longest first.
	forms [][]byte
}

// NewMasker masks the values of the given variables.
func NewMasker(variables map[string]string) *Masker {
	var forms []string
	for _, value := range variables {
		trimmed := strings.TrimSpace(value)
		if trimmed == "" {
			continue
		}
		forms = append(forms, trimmed)
		quoted := strconv.Quote(trimmed)
		derived := append(strings.Split(trimmed, "\n"),
			quoted[1:len(quoted)-1], url.QueryEscape(trimmed), url.PathEscape(trimmed),
			strings.ReplaceAll(trimmed, "'", `'\''`), base64Prefix(value))
		for _, form := range derived {
			if form = strings.TrimSpace(form); len(form) >= shortestDerived {
				forms = append(forms, form)
			}
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	m := &Masker{}
	for _, form := range slices.Compact(forms) {
		m.forms = append(m.forms, []byte(form))
	}
	return m
}

// base64Prefix is the part of the encoding that does not depend on what follows the value.
func base64Prefix(value string) string {
	return base64.StdEncoding.EncodeToString([]byte(value))[:len(value)*4/3]
}

// Mask returns text without the secrets.
func (m *Masker) Mask(text string) string {
	for _, form := range m.forms {
		text = strings.ReplaceAll(text, string(form), mask)
	}
	return text
}

// MaskFile rewrites a file without the secrets, in bounded memory. An absent file is left so.
func (m *Masker) MaskFile(name string) error {
	for _, form := range m.forms {
		found, err := fileHolds(name, form)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && found {
			err = replaceInFile(name, form)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// InFile reports whether a file holds a secret.
func (m *Masker) InFile(name string) (bool, error) {
	for _, form := range m.forms {
		if found, err := fileHolds(name, form); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func fileHolds(name string, form []byte) (bool, error) { return copyMasked(io.Discard, name, form) }

func replaceInFile(name string, form []byte) error {
	masked, err := os.Create(name + ".masked")
	if err != nil {
		return err
	}
	_, err = copyMasked(masked, name, form)
	if err := errors.Join(err, masked.Close()); err != nil {
		return err
	}
	return os.Rename(masked.Name(), name)
}

// copyMasked holds back the end of each chunk, where a secret may begin.
func copyMasked(w io.Writer, name string, form []byte) (found bool, err error) {
	file, err := os.Open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	var pending bytes.Buffer
	for {
		_, err := io.CopyN(&pending, file, chunkSize)
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return found, err
		}
		ready := pending.Len()
		if !last {
			ready = max(0, ready-len(form)+1)
		}
		if i := bytes.LastIndex(pending.Bytes(), form); i >= 0 {
			found, ready = true, max(ready, i+len(form))
		}
		if _, err := w.Write(bytes.ReplaceAll(pending.Next(ready), form, []byte(mask))); err != nil || last {
			return found, err
		}
	}
}
