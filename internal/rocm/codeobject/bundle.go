package codeobject

import (
	"fmt"
)

// containers reads a series of bundles and offload binaries. A linker puts those of its inputs one after
// another, with zeros between them.
func (s *scan) containers(all region) error {
	defer func() { s.bundleOffset = 0 }()
	for rest := all; ; {
		var err error
		if rest, err = rest.skipZeros(); err != nil || rest.size == 0 {
			return err
		}
		s.bundleOffset = rest.start - all.start
		length, err := s.container(rest)
		if err != nil {
			return fmt.Errorf("bundle at offset %d: %w", rest.start-all.start, err)
		}
		rest = rest.from(length)
	}
}

// container reads the container that starts the region and returns its length, which is never zero.
func (s *scan) container(r region) (uint64, error) {
	kind, err := formatOf(r)
	if err != nil {
		return 0, err
	}
	switch kind {
	case formatBundle:
		defer s.endUnit()
		return s.bundle(r)
	case formatCompressedBundle:
		defer s.endUnit()
		return s.compressedBundle(r)
	case formatOffloadBinary: // Each target has a binary of its own, so those of a file make one unit.
		return s.offloadBinary(r)
	default:
		return 0, damaged("truncated or corrupt: it does not start with the magic number of a bundle")
	}
}

func (s *scan) bundle(r region) (uint64, error) {
	entries, length, err := bundleEntries(r)
	if err != nil {
		return 0, err
	}
	for _, entry := range entries {
		if err := s.image(entry.region, entry.name); err != nil {
			return 0, fmt.Errorf("entry %q: %w", entry.name, err)
		}
	}
	return length, nil
}

func bundleEntries(r region) (entries []part, length uint64, err error) {
	const countBytes, entryBytes = 8, 24
	count, err := decode[uint64](r, "the number of entries", formatBundle.size())
	if err != nil {
		return nil, 0, err
	}
	if err := checkLimit("the number of entries", count, maxBundleEntries); err != nil {
		return nil, 0, err
	}
	offset := formatBundle.size() + countBytes
	for range count {
		header, err := decode[struct{ Offset, Size, IDSize uint64 }](r, "an entry's header", offset)
		if err != nil {
			return nil, 0, err
		}
		id, err := r.label("an entry's id", offset+entryBytes, header.IDSize)
		if err != nil {
			return nil, 0, err
		}
		offset += entryBytes + header.IDSize
		content, err := r.slice(fmt.Sprintf("entry %q", id), header.Offset, header.Size)
		if err != nil {
			return nil, 0, err
		}
		entries = append(entries, part{id, content})
		length = max(length, header.Offset+header.Size)
	}
	return entries, max(length, offset), checkDisjoint("entries", entries)
}
