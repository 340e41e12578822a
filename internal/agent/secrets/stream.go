package secrets

import (
	"io"
	"slices"
)

const (
	chunkSize = 64 << 10
	// maxHeld limits how much a stream buffers beyond its longest pattern. Without it, an escape
	// sequence that never ends would fill the memory.
	maxHeld = 64 << 10
)

// Writer masks what passes through it to w. It holds back only an end that may be the start of a
// secret, so a line is passed on as soon as it is written, unless a secret of several lines starts
// with it. Close passes on the rest, and leaves w open. The writer is not safe for concurrent use.
func (m *Masker) Writer(w io.Writer) io.WriteCloser {
	if m.Empty() {
		return unmasked{w}
	}
	return &stream{masker: m, out: w}
}

type unmasked struct{ io.Writer }

func (unmasked) Close() error { return nil }

type stream struct {
	masker       *Masker
	out          io.Writer
	held, masked []byte
	// found says that the stream has masked a secret.
	found bool
}

func (s *stream) Write(p []byte) (int, error) {
	written := 0
	for chunk := range slices.Chunk(p, chunkSize) {
		s.held = append(s.held, chunk...)
		seen := visiblePart(s.held)
		secrets := s.masker.find(s.held, seen)
		if err := s.pass(s.settled(seen, secrets), secrets); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}

func (s *stream) Close() error {
	return s.pass(len(s.held), s.masker.find(s.held, visiblePart(s.held)))
}

// settled is how much of the held text can be masked without knowing what follows.
func (s *stream) settled(seen visible, secrets []span) int {
	end, longest := seen.complete, 0
	for _, p := range s.masker.patterns {
		longest = max(longest, len(p.text))
		end = min(end, p.partialStart(s.held), seen.rawOffset(p.partialStart(seen.text)))
	}
	if secret, inside := around(secrets, end); inside {
		end = secret.start
	}
	if len(s.held)-end > maxHeld+longest {
		end = len(s.held) - longest
		if secret, inside := around(secrets, end); inside {
			end = secret.end
		}
	}
	return end
}

// around finds the span that a cut at offset would divide.
func around(spans []span, offset int) (span, bool) {
	for _, s := range spans {
		if s.start < offset && offset < s.end {
			return s, true
		}
	}
	return span{}, false
}

// pass masks and writes the held text up to end.
func (s *stream) pass(end int, secrets []span) error {
	if end == 0 {
		return nil
	}
	secrets = slices.DeleteFunc(secrets, func(secret span) bool { return secret.end > end })
	s.found = s.found || len(secrets) > 0
	s.masked = appendMasked(s.masked[:0], s.held[:end], secrets)
	s.held = append(s.held[:0], s.held[end:]...)
	_, err := s.out.Write(s.masked)
	return err
}
