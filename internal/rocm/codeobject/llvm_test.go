package codeobject

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"dagger.io/dagger"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const llvmTools = "/opt/rocm/llvm/bin"

func TestAgreesWithLLVMOnFreshBuilds(t *testing.T) {
	client := connect(t)
	common := []string{"two.o", "second.o", "linked.so", "two.hipfb", "bare.hsaco", "relocatable.o"}
	for release, extra := range map[string][]string{"15": nil, "17": nil, "19": {"compressed.o", "generic.hsaco"}} {
		t.Run("clang "+release, func(t *testing.T) {
			built := llvmContainer(client, release).
				WithExec([]string{"sh", "build.sh", llvmTools}).
				WithExec([]string{"ar", "rc", "gnu.a", "two.o", "host.o", "second.o"}).
				WithExec([]string{"objcopy", "-O", "binary", "--only-section=.hip_fatbin", "linked.so", "section"})
			folder := t.TempDir()
			if _, err := built.Directory(".").Export(t.Context(), folder); err != nil {
				t.Fatal(err)
			}
			want := describeWithLLVM(t, built, slices.Concat(common, extra))
			want["gnu.a"] = slices.Concat(inMember("two.o", want["two.o"]), inMember("second.o", want["second.o"]))
			want["section"] = want["linked.so"]
			want["rdc.o"] = []Object{opaque("gfx1030", opaqueBitcode), opaque("gfx90a:xnack-", opaqueBitcode)}
			for name, objects := range want {
				expectInAnyOrder(t, filepath.Join(folder, name), objects)
			}
		})
	}
}

func TestAgreesWithLLVMOnARealLibrary(t *testing.T) {
	library := os.Getenv("GFXMATRIX_TEST_LIBRARY")
	if library == "" {
		t.Skip("GFXMATRIX_TEST_LIBRARY does not name a HIP library, such as Debian's librocrand.so.1")
	}
	library, err := filepath.EvalSymlinks(library)
	if err != nil {
		t.Fatal(err)
	}
	client := connect(t)
	container := llvmContainer(client, "19").WithMountedFile("library.so", client.Host().File(library))
	want := describeWithLLVM(t, container, []string{"library.so"})["library.so"]
	expectInAnyOrder(t, library, want)
	kernels := 0
	for _, object := range want {
		kernels += len(object.Kernels)
	}
	if kernels == 0 {
		t.Error("LLVM's tools found no kernel to compare")
	}
	t.Logf("compared %d code objects with %d kernels", len(want), kernels)
}

func connect(t *testing.T) *dagger.Client {
	t.Helper()
	if os.Getenv("GFXMATRIX_TEST_REGISTRY") == "" {
		t.Skip("GFXMATRIX_TEST_REGISTRY does not name a registry with the hip:llvm images")
	}
	client, err := dagger.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func llvmContainer(client *dagger.Client, release string) *dagger.Container {
	sources := client.Host().Directory("testdata", dagger.HostDirectoryOpts{Include: []string{"*.sh", "*.hip"}})
	return client.Container().From(os.Getenv("GFXMATRIX_TEST_REGISTRY")+"/hip:llvm"+release).
		WithDirectory("/fixtures", sources).WithWorkdir("/fixtures")
}

// expectInAnyOrder sorts both sides, because the bundler lists entries in the order of a hash table.
func expectInAnyOrder(t *testing.T, path string, want []Object) {
	t.Helper()
	got, err := Read(path)
	if err != nil || len(got) == 0 {
		t.Errorf("%s gave %d objects and the error %v", path, len(got), err)
	}
	byTarget := cmpopts.SortSlices(func(a, b Object) bool { return a.Target < b.Target })
	if diff := cmp.Diff(want, got, byTarget, anyUnit, cmpopts.IgnoreFields(Kernel{}, "Empty"), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-LLVM +ours):\n%s", filepath.Base(path), diff)
	}
}

func describeWithLLVM(t *testing.T, container *dagger.Container, files []string) map[string][]Object {
	t.Helper()
	output, err := container.WithExec(append([]string{"sh", "describe.sh", llvmTools}, files...)).Stdout(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	described := map[string][]Object{}
	for _, file := range strings.Split("\n"+output, "\nFile: ")[1:] {
		name, text, _ := strings.Cut(file, "\n")
		described[name] = nil
		for _, object := range strings.Split(text, "ELF Header:")[1:] {
			described[name] = append(described[name], parseReadelf(object))
		}
	}
	return described
}

func parseReadelf(text string) Object {
	field := func(text, key string) string {
		match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(key) + `: +'?(.*?)'?$`).FindStringSubmatch(text)
		if match == nil {
			return ""
		}
		return match[1]
	}
	number := func(text, key string) int {
		value, _ := strconv.Atoi(field(text, key)) // An absent count is zero.
		return value
	}
	object := Object{
		Target:            strings.TrimPrefix(field(text, "amdhsa.target"), "amdgcn-amd-amdhsa--"),
		CodeObjectVersion: number(text, "  ABI Version") + 2,
	}
	_, kernels, _ := strings.Cut(text, "amdhsa.kernels:")
	for _, kernel := range strings.Split(kernels, "\n  - .")[1:] {
		kernel = "    ." + kernel
		var arguments []Argument
		for _, argument := range strings.Split(kernel, "\n      - .")[1:] {
			if argument = "        ." + argument; !strings.HasPrefix(field(argument, "        .value_kind"), "hidden_") {
				arguments = append(arguments, Argument{number(argument, "        .offset"), number(argument, "        .size")})
			}
		}
		object.Kernels = append(object.Kernels, Kernel{
			Name:          field(kernel, "    .name"),
			WavefrontSize: number(kernel, "    .wavefront_size"),
			VGPRs:         number(kernel, "    .vgpr_count"),
			SGPRs:         number(kernel, "    .sgpr_count"),
			AGPRs:         number(kernel, "    .agpr_count"),
			VGPRSpills:    number(kernel, "    .vgpr_spill_count"),
			SGPRSpills:    number(kernel, "    .sgpr_spill_count"),
			LDS:           number(kernel, "    .group_segment_fixed_size"),
			Scratch:       number(kernel, "    .private_segment_fixed_size"),

			MaxWorkgroupSize: number(kernel, "    .max_flat_workgroup_size"),
			Arguments:        arguments,
		})
	}
	return object
}
