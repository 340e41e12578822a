package codeobject

// The layout of LLVM's offload binary, which the new offload driver writes. Offsets count from the
// header's start.
type (
	offloadHeader struct {
		Magic, Version               uint32
		Size, EntryOffset, EntrySize uint64
	}
	offloadEntry struct {
		ImageKind, OffloadKind                       uint16
		Flags                                        uint32
		KeysOffset, KeyCount, ImageOffset, ImageSize uint64
	}
	offloadKey struct{ NameOffset, ValueOffset uint64 }
)

const offloadHeaderBytes, offloadKeyBytes = 32, 16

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
	if header.Version != 1 {
		return r.size, s.add(Object{Opaque: opaqueUnknown})
	}
	entry, err := decode[offloadEntry](r, "the offload binary's entry", header.EntryOffset)
	if err != nil {
		return 0, err
	}
	values, err := offloadValues(r, entry)
	if err != nil {
		return 0, err
	}
	image, err := r.slice("the offload binary's image", entry.ImageOffset, entry.ImageSize)
	if err != nil {
		return 0, err
	}
	return r.size, s.image(image, values["triple"]+"--"+values["arch"])
}

func offloadValues(r region, entry offloadEntry) (map[string]string, error) {
	if err := checkLimit("the number of keys", entry.KeyCount, maxOffloadKeys); err != nil {
		return nil, err
	}
	values := map[string]string{}
	for i := range entry.KeyCount {
		key, err := decode[offloadKey](r.from(entry.KeysOffset), "a key", i*offloadKeyBytes)
		if err != nil {
			return nil, err
		}
		name, err := r.labelUntil("a key's name", key.NameOffset, 0)
		if err != nil {
			return nil, err
		}
		if values[name], err = r.labelUntil("a key's value", key.ValueOffset, 0); err != nil {
			return nil, err
		}
	}
	return values, nil
}
