package codeobject

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAbsurdFilesAreRefused(t *testing.T) {
	const huge = uint64(math.MaxUint64)
	device := deviceOf(machineGFX90a, kernelsNamed("f"))
	bundle := bundleOf(piece{hipID + "gfx90a", device})
	host := hostOf(piece{fatbinSection, bundle}, piece{fatbinSection, bundle})
	pair := bundleOf(piece{"a", device}, piece{"b", device})
	packed := compress(3, methodZstd, bundle)
	withKernels := func(values ...any) []byte {
		return deviceOf(machineGFX90a, pack("\x81", key("amdhsa.kernels"), pack(values...)))
	}
	nested := device
	for range maxArchiveDepth + 1 {
		nested = archiveOf(piece{"a", nested})
	}
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"entry count":          {patched(bundle, 24, huge), "number of entries is 18446744073709551615, over the limit of 4096"},
		"entry offset":         {patched(bundle, 32, huge), "truncated or corrupt: entry"},
		"entry size":           {patched(bundle, 40, huge), "truncated or corrupt: entry"},
		"id length":            {patched(bundle, 48, huge), "length of an entry's id"},
		"overlapping entries":  {patched(pair, 57, pair[32:40]), `entries "a" and "b" overlap`},
		"overlapping sections": {patched(host, sectionHeaderAt(host, 2)+24, uint64(65)), "overlap"},
		"section size":         {patched(host, sectionHeaderAt(host, 1)+32, huge), `truncated or corrupt: section ".hip_fatbin"`},
		"section count":        {patched(patched(host, atSectionCount, uint16(0)), sectionHeaderAt(host, 0)+32, huge), "number of sections"},
		"junk after a bundle":  {pack(bundle, "junk"), "does not start with the magic number"},
		"host code as entry":   {bundleOf(piece{hipID + "gfx90a", host}), "not 64-bit AMD GPU code"},
		"nameless machine":     {deviceOf(0xfe), "unknown machine 0xfe"},
		"header version":       {patched(packed, 4, uint16(4)), "header version 4"},
		"compression method":   {patched(packed, 6, uint16(2)), "neither zlib nor zstd"},
		"total size":           {patched(packed, 8, huge), "truncated or corrupt: the compressed bundle"},
		"unpacked size":        {patched(packed, 16, huge), "the unpacked size is"},
		"expansion":            {patched(packed, 16, uint64(1<<30)), "limit of 32 MiB for a file of this size"},
		"more than declared":   {patched(packed, 16, uint64(10)), "declared size of 10 bytes"},
		"less than declared":   {patched(packed, 16, uint64(9999)), "declared size of 9999 bytes"},
		"zstd window":          {pack(formatCompressedBundle, uint16(1), uint16(1), uint32(9), uint64(0), "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00"), "cannot unpack"},
		"nested compression":   {compress(2, methodZlib, packed), "does not unpack to a plain bundle"},
		"nested archives":      {nested, "depth of nested archives is 5"},
		"member size":          {patched(archiveOf(piece{"a", nil}), 56, "-60"), "no member's header at offset 8"},
		"member name":          {archiveOf(piece{"/99", nil}), "a member's name needs"},
		"offload size":         {pack(formatOffloadBinary, uint32(1), make([]byte, 24)), "declares a size of 0"},
		"kernel count":         {withKernels("\xdd\xff\xff\xff\xff"), "list of objects and kernels exceeds"},
		"kernel name length":   {withKernels("\x91\x81", key(".name"), "\xdb\xff\xff\xff\xff"), "length of a kernel's name"},
		"nameless kernel":      {withKernels("\x91\x80"), "a kernel has no name"},
		"negative count":       {withKernels("\x91\x81", key(".vgpr_count"), "\xff"), ".vgpr_count is"},
		"skipped string":       {withKernels("\x91\x81", key(".other"), "\xdb\xff\xff\xff\xff"), "declares more than its note holds"},
		"skipped map":          {withKernels("\x91\x81", key(".other"), "\xdf\xff\xff\xff\xff"), "declares more than its note holds"},
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			if used := allocatedBy(func() { _, err = readBytes(test.file) }); used > 4<<20 {
				t.Errorf("allocated %d bytes", used)
			}
			if err == nil || errors.Is(err, ErrNotBinary) || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got the error %v, want one with %q", err, test.want)
			}
		})
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	bundle := bundleOf(piece{hipID + "gfx90a", deviceOf(machineGFX90a, kernelsNamed("f"))})
	for name, file := range map[string][]byte{
		"object": fixture("compressed.o"), "code object": fixture("bare.hsaco"), "bundle": bundle,
		"zlib": compress(1, methodZlib, bundle), "zstd": compress(1, methodZstd, bundle), "sized": compress(2, methodZstd, bundle),
		"archive": archiveOf(piece{"a.o/", fixture("host.o")}),
	} {
		for size := len(formatBundle); size < len(file); size++ {
			if _, err := readBytes(file[:size]); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "truncated") {
				t.Fatalf("%s cut to %d of %d bytes gave the error %v", name, size, len(file), err)
			}
		}
	}
}

func TestANewerFormatIsNotDamage(t *testing.T) {
	bundle := bundleOf(piece{hipID + "gfx90a", deviceOf(machineGFX90a, kernelsNamed("f"))})
	packed := compress(3, methodZlib, bundle)
	for name, test := range map[string]struct {
		file    []byte
		damaged bool
	}{
		"a newer header":      {patched(packed, 4, uint16(4)), false},
		"a newer compression": {patched(packed, 6, uint16(2)), false},
		"a newer machine":     {deviceOf(0xfe), false},
		"past a limit":        {patched(packed, 16, uint64(1<<30)), false},
		"garbled data":        {patched(packed, 40, uint64(0)), true},
		"a missing end":       {bundle[:len(bundle)-1], true},
	} {
		if _, err := readBytes(test.file); err == nil || errors.Is(err, ErrDamaged) != test.damaged {
			t.Errorf("%s: got the error %v; want damage to be %v", name, err, test.damaged)
		}
	}
}

func seeds() [][]byte {
	var files [][]byte
	for _, path := range must(filepath.Glob("testdata/*.*")) {
		if file := fixture(filepath.Base(path)); len(file) > 0 && !strings.HasSuffix(path, ".sh") && !strings.HasSuffix(path, ".hip") {
			files = append(files, file)
		}
	}
	all := layouts()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		files = append(files, all[name].file)
	}
	return files
}

// checkContract holds for any input at all.
func checkContract(t *testing.T, file []byte) (readable bool) {
	objects, err := readBytes(file)
	if err != nil && objects != nil {
		t.Fatalf("got both objects and the error %v", err)
	}
	for _, object := range objects {
		if object.Kernels == nil || object.Opaque == "" && (object.Target == "" || object.CodeObjectVersion < 2) {
			t.Fatalf("incomplete object %+v", object)
		}
	}
	return err == nil
}

func FuzzRead(f *testing.F) {
	for _, file := range seeds() {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) { checkContract(t, file) })
}

func TestSeededMutations(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	extremes := []any{uint8(0), uint8(0xff), uint16(0xffff), uint32(1 << 31), uint64(1 << 63), uint64(math.MaxUint64)}
	outcomes := map[bool]int{}
	for _, seed := range seeds() {
		for range 200 {
			file := seed
			for range 1 + random.IntN(4) {
				file = patched(file, random.IntN(len(file)), uint8(random.Uint32()))
				file = patched(file, random.IntN(len(file)), extremes[random.IntN(len(extremes))])
			}
			outcomes[checkContract(t, file)]++
		}
	}
	if outcomes[true] < 1000 || outcomes[false] < 1000 {
		t.Errorf("%d mutants were read and %d refused; both paths should be well covered", outcomes[true], outcomes[false])
	}
}
