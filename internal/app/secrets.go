package app

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gfxmatrix/gfxmatrix/internal/text"
)

// mask takes the secrets out of an error's text. The error may be nil.
func (s *session) mask(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{err, s.masker.Mask(err.Error())}
}

type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

// secrets looks up the value of each secret. One that is not set is an error.
func (r Request) secrets(names []string) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range names {
		value, set := r.Secret(name)
		switch {
		case set:
			values[name] = value
		case r.Copied != nil:
			return nil, fmt.Errorf("the secret %[1]s was not given: add --secret-names %[1]s --secrets env://%[1]s", name)
		default:
			return nil, fmt.Errorf("the secret %s is not set: export it, empty if the build can do without", name)
		}
	}
	return values, nil
}

// readCertificates returns only the certificates in the files, so that a private key beside one never
// reaches a row.
func readCertificates(dir string, names []string) ([]byte, error) {
	var bundle []byte
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		content, err := os.ReadFile(name)
		if err == nil {
			content, err = io.ReadAll(text.Decode(bytes.NewReader(content)))
		}
		if err != nil {
			return nil, fmt.Errorf("ca-certs: %w", err)
		}
		for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" {
				bundle = append(bundle, pem.EncodeToMemory(block)...)
			}
		}
	}
	return bundle, nil
}
