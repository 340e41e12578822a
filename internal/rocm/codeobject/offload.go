package codeobject

// The layout of LLVM's offload binary, which the new offload driver writes. Offsets count from the
// header's start. Version 1 has one entry. Version 2 has several, and gives each value's size.
type (
	offloadHeader struct {
		Magic, Version      uint32
		Size, EntriesOffset uint64
		// EntryCount is the size of the one entry in version 1.
		EntryCount uint64
	}
	offloadEntry struct {
		ImageKind, OffloadKind                       uint16
		Flags                                        uint32
		KeysOffset, KeyCount, ImageOffset, ImageSize uint64
	}
	// In version 2 the value's size follows.
	offloadKey struct{ NameOffset, ValueOffset uint64 }
)

const (
	offloadHeaderBytes = 32
	offloadEntryBytes  = 40
)

func (s *scan) offloadBinary(r region) (uint64, error) {
	header, err := decode[offloadHeader](r, "the offload binary's header", 0)
	if err != nil {
		return 0, err
	}
	if header.Size < offloadHeaderBytes {
		return 0, damaged("corrupt: the offload binary declares a size of %d bytes", header.Size)
	}
	if r, err = r.slice("the offload binary", 0, header.Size); err != nil {
		return 0, err
	}
	switch header.Version {
	case 1:
		header.EntryCount = 1
	case 2:
	default:
		return r.size, s.add(Object{Opaque: opaqueUnknown})
	}
	images, err := offloadImages(r, header)
	if err != nil {
		return 0, err
	}
	for _, image := range images {
		if err := s.image(image.region, image.name); err != nil {
			return 0, err
		}
	}
	return r.size, nil
}

// offloadImages lists the images, each with an id like that of a bundle's entry: its triple and its target.
func offloadImages(r region, header offloadHeader) ([]part, error) {
	if err := checkLimit("the number of entries", header.EntryCount, maxBundleEntries); err != nil {
		return nil, err
	}
	var images []part
	for i := range header.EntryCount {
		entry, err := decode[offloadEntry](r.from(header.EntriesOffset), "the offload binary's entry", i*offloadEntryBytes)
		if err != nil {
			return nil, err
		}
		values, err := offloadValues(r, entry, header.Version)
		if err != nil {
			return nil, err
		}
		image, err := r.slice("the offload binary's image", entry.ImageOffset, entry.ImageSize)
		if err != nil {
			return nil, err
		}
		images = append(images, part{values["triple"] + "--" + values["arch"], image})
	}
	return images, checkDisjoint("images", images)
}

func offloadValues(r region, entry offloadEntry, version uint32) (map[string]string, error) {
	if err := checkLimit("the number of keys", entry.KeyCount, maxOffloadKeys); err != nil {
		return nil, err
	}
	const keyBytes, sizeBytes = 16, 8
	values := map[string]string{}
	keys := r.from(entry.KeysOffset)
	for range entry.KeyCount {
		key, err := decode[offloadKey](keys, "a key", 0)
		if err != nil {
			return nil, err
		}
		keys = keys.from(keyBytes)
		name, err := r.labelUntil("a key's name", key.NameOffset, 0)
		if err != nil {
			return nil, err
		}
		if values[name], err = r.labelUntil("a key's value", key.ValueOffset, 0); err != nil {
			return nil, err
		}
		if version > 1 {
			size, err := decode[uint64](keys, "a value's size", 0)
			if err != nil {
				return nil, err
			}
			keys, values[name] = keys.from(sizeBytes), values[name][:min(size, uint64(len(values[name])))]
		}
	}
	return values, nil
}
