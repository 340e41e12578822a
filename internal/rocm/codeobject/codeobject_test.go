package codeobject

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestCompiledFiles(t *testing.T) {
	const both = "[void demo::reverse<float, 64>(float*) crowded(float volatile*)]"
	for name, want := range map[string][]string{
		"bare.hsaco":       {"gfx1100 v5 " + both},
		"compressed.o":     {"gfx1030 v5 " + both, "gfx90a:xnack- v5 " + both},
		"second.o":         {"gfx908:sramecc-:xnack+ v4 [fill]"},
		"relocatable.o":    {"gfx900 v5 [fill]"},
		"generic.hsaco":    {"gfx11-generic v6 [fill]"},
		"version3.hipfb":   {"gfx906:xnack- v3 [fill]"},
		"rdc.o":            {"gfx1030 v0 []" + opaqueBitcode, "gfx90a:xnack- v0 []" + opaqueBitcode},
		"rdc-new-driver.o": {"gfx1030 v0 []" + opaqueBitcode, "gfx90a:xnack- v0 []" + opaqueBitcode},
		"device.bc":        {" v0 []" + opaqueBitcode},
		"lto.o":            {" v0 []" + opaqueHostLTO},
		"host.o":           nil,
	} {
		objects, err := Read(filepath.Join("testdata", name))
		if err != nil {
			t.Error(err)
		}
		var got []string
		for _, object := range objects {
			var names []string
			for _, kernel := range object.Kernels {
				names = append(names, kernel.Name)
			}
			got = append(got, fmt.Sprintf("%s v%d %s%s", object.Target, object.CodeObjectVersion, names, object.Opaque))
		}
		if diff := cmp.Diff(want, got, anyUnit); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// The numbers are those that llvm-readelf --notes prints.
func TestKernelResources(t *testing.T) {
	want := []Kernel{
		{Name: "void demo::reverse<float, 64>(float*)", WavefrontSize: 32, VGPRs: 3, SGPRs: 2, LDS: 256,
			MangledName: "_ZN4demo7reverseIfLi64EEEvPT_", Arguments: []Argument{{0, 8}}, MaxWorkgroupSize: 1024},
		{Name: "crowded(float volatile*)", WavefrontSize: 32, VGPRs: 24, SGPRs: 2, VGPRSpills: 10, Scratch: 44,
			MangledName: "_Z7crowdedPVf", Arguments: []Argument{{0, 8}}, MaxWorkgroupSize: 1024},
	}
	if diff := cmp.Diff(want, must(Read("testdata/bare.hsaco"))[0].Kernels); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

type layout struct {
	file []byte
	want []Object
}

func layouts() map[string]layout {
	device := deviceOf(machineGFX90a, kernelsNamed("_Z1fPi"))
	one := []Object{plainObject("gfx90a", "f(int*)")}
	bundle := bundleOf(piece{"host-x86_64-unknown-linux-gnu-", nil}, piece{hipID + "gfx90a", device})
	host := hostOf(piece{".data", []byte(formatBundle)}, piece{fatbinSection, bundle})
	spirv := func(capability uint32) []byte {
		return pack(formatSPIRV, make([]byte, 16), uint32(2<<16|17), capability, uint64(0))
	}
	manySections := patched(patched(host, atSectionCount, uint16(0), uint16(0xffff)), sectionHeaderAt(host, 0)+32, uint64(4), uint32(3))
	const longName = "a name of more than sixteen bytes.o"

	all := map[string]layout{
		"bare bundle":                {bundle, one},
		"empty bundle":               {bundleOf(), nil},
		"bundles with padding":       {hostOf(piece{fatbinSection, pack(bundle, make([]byte, 9000), bundle, bundle, "\x00")}), slices.Repeat(one, 3)},
		"extended section numbering": {manySections, one},
		"32-bit host":                {patched(host, 4, uint8(1)), nil},
		"debug file":                 {patched(host, sectionHeaderAt(host, 2)+4, uint32(8)), nil},
		"another vendor's entry":     {bundleOf(piece{"hip-nvptx64-nvidia-cuda--sm_80", []byte("ptx")}), nil},
		"the object outranks its id": {bundleOf(piece{hipID + "gfx1100", device}), one},
		"several notes":              {deviceOf(machineGFX90a, kernelsNamed("a"), kernelsNamed("b")), []Object{plainObject("gfx90a", "a", "b")}},
		"no kernels":                 {deviceOf(machineGFX90a), []Object{plainObject("gfx90a")}},
		"no section table":           {patched(fixture("bare.hsaco"), atSectionTable, uint64(0)), must(Read("testdata/bare.hsaco"))},
		"features any":               {deviceOf(machineGFX90a | 0x500), []Object{plainObject("gfx90a")}},
		"features on and off":        {deviceOf(machineGFX90a | 0xe00), []Object{plainObject("gfx90a:sramecc+:xnack-")}},
		"new machine, named by id":   {bundleOf(piece{hipID + "gfx1399:xnack+", deviceOf(0x3fe)}), []Object{plainObject("gfx1399:xnack+")}},
		"new machine, named by note": {
			deviceOf(0xfe, pack("\x81", key("amdhsa.target"), key("amdgcn-amd-amdhsa--gfx1399"))), []Object{plainObject("gfx1399")},
		},
		"deeply nested metadata": {
			deviceOf(machineGFX90a, pack("\x82", key("other"), strings.Repeat("\x91", 20000), "\xc0", kernelsNamed("_Z1fPi")[1:])), one,
		},
		"old id with features out of order": {
			hostOf(piece{string(formatBundle) + "hip-amdgcn-amd-amdhsa-gfx908:xnack+:sramecc-", []byte(formatBitcode)}),
			[]Object{opaque("gfx908:sramecc-:xnack+", opaqueBitcode)},
		},
		"SPIR-V beside machine code": {
			bundleOf(piece{"hip-spirv64-amd-amdhsa--amdgcnspirv", spirv(6)}, piece{hipID + "gfx90a", device}),
			[]Object{opaque("amdgcnspirv", opaqueSPIRV), one[0]},
		},
		"amdgpu triple":  {bundleOf(piece{"hip-amdgpu9.0a-amd-amdhsa--gfx90a", device}), one},
		"amdgpu bitcode": {pack(formatBitcode, "amdgpu12.50-amd-amdhsa"), []Object{opaque("", opaqueBitcode)}},
		"offload binary of version 2": {
			offloadBinaryOf(piece{"gfx90a", device}, piece{"gfx1250", []byte(formatBitcode)}),
			[]Object{one[0], opaque("gfx1250", opaqueBitcode)},
		},
		"SPIR-V kernel":        {spirv(6), []Object{opaque("", opaqueSPIRV)}},
		"SPIR-V shader":        {spirv(1), nil},
		"host bitcode":         {pack(formatBitcode, "x86_64-pc-linux-gnu"), nil},
		"kpack reference":      {hostOf(piece{fatbinSection, make([]byte, 64)}, piece{kpackSection, []byte{1}}), []Object{opaque("", opaqueKpack)}},
		"kpack archive":        {pack(formatKpack, uint32(1)), []Object{opaque("", opaqueKpack)}},
		"graphics code object": {patched(device, 7, uint8(65)), []Object{opaque("gfx90a", opaqueNotHSA)}},
		"unknown entry":        {bundleOf(piece{hipID + "gfx90a", []byte("text")}), []Object{opaque("gfx90a", opaqueUnknown)}},
		"newer offload binary": {pack(formatOffloadBinary, uint32(9), uint64(32), make([]byte, 16)), []Object{opaque("", opaqueUnknown)}},
		"empty archive":        {archiveOf(), nil},
		"GNU archive": {
			archiveOf(piece{"/", []byte{0}}, piece{"//", []byte("other.o/\n" + longName + "/\n")},
				piece{"odd.txt/", []byte("odd")}, piece{"/9", host}, piece{"short.o/", device}),
			slices.Concat(inMember(longName, one), inMember("short.o", one)),
		},
		"BSD archive": {
			archiveOf(piece{"#1/12", []byte("__.SYMDEF\x00\x00\x00")}, piece{"#1/36", pack(longName, "\x00", host)}, piece{"short.o", host}),
			slices.Concat(inMember(longName, one), inMember("short.o", one)),
		},
		"nested archive": {archiveOf(piece{"inner.a/", archiveOf(piece{"a.o/", host})}), inMember("a.o", one)},
	}
	for _, version := range []uint16{1, 2, 3} {
		for method, name := range []string{methodZlib: "zlib", methodZstd: "zstd"} {
			packed := compress(version, uint16(method), bundle)
			section := pack(packed, packed, make([]byte, 100), bundle, packed)
			all[fmt.Sprintf("%s with header %d", name, version)] = layout{
				hostOf(piece{fatbinSection, section}), slices.Repeat(one, 4),
			}
			all[fmt.Sprintf("%s with header %d, copied out of its file", name, version)] = layout{section, slices.Repeat(one, 4)}
		}
	}
	return all
}

func TestLayouts(t *testing.T) {
	for name, test := range layouts() {
		t.Run(name, func(t *testing.T) {
			got, err := readBytes(test.file)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, got, anyUnit); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestWhatIsNotABinary(t *testing.T) {
	folder := t.TempDir()
	paths := []string{folder, os.DevNull}
	for name, content := range map[string]string{"empty": "", "script": "#!/bin/sh\n", "thin.a": string(formatThinArchive)} {
		paths = append(paths, filepath.Join(folder, name))
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range paths {
		if _, err := Read(path); !errors.Is(err, ErrNotBinary) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%s gave the error %v", path, err)
		}
	}
	if _, err := Read(filepath.Join(folder, "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave the error %v", err)
	}
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryDoesNotFollowSize(t *testing.T) {
	const size = 3 * maxBundleInMemory / 2
	plain := bundleOf(piece{"host", make([]byte, size)}, piece{hipID + "gfx90a", deviceOf(machineGFX90a, kernelsNamed("f"))})
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for name, file := range map[string][]byte{
		"plain": plain, "zlib": compress(2, methodZlib, plain), "zstd": compress(3, methodZstd, plain),
	} {
		var got []Object
		if used := allocatedBy(func() { got = must(readBytes(file)) }); used > size/2 {
			t.Errorf("%s: allocated %d bytes for a bundle of %d", name, used, size)
		}
		if diff := cmp.Diff([]Object{plainObject("gfx90a", "f")}, got, anyUnit); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	if left := must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("left behind %v", left)
	}
}

func BenchmarkReadLibrary(b *testing.B) {
	library := os.Getenv("GFXMATRIX_TEST_LIBRARY")
	if library == "" {
		b.Skip("GFXMATRIX_TEST_LIBRARY does not name a HIP library")
	}
	b.ReportAllocs()
	for b.Loop() {
		must(Read(library))
	}
}

// anyUnit is for the tests that are not about where the code lies.
var anyUnit = cmp.Options{
	cmpopts.IgnoreFields(Object{}, "Unit", "Host", "BundleOffset", "Variables", "Compressed"),
	cmpopts.IgnoreFields(Kernel{}, "MangledName"),
}
