package check

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/registration"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

func fixtureUnits(t *testing.T, name string) []Unit {
	t.Helper()
	path := filepath.Join("testdata", name)
	objects, err := codeobject.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return UnitsOf(path, name, objects)
}

func targetNamed(t *testing.T, id string) gfx.Target {
	t.Helper()
	target, err := gfx.Parse(id)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func wantSignatures(t *testing.T, what string, warnings []results.Warning, want ...string) {
	t.Helper()
	var got []string
	for _, warning := range warnings {
		got = append(got, warning.Signature)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var missingFromUnitA = []string{"the GPU's code lacks the kernel void a::groups<64>(int*)", "the GPU's code lacks the variable a::host_only"}

func TestMissingKernelInEveryKindOfFile(t *testing.T) {
	for name, want := range map[string][]string{
		"O0.o": missingFromUnitA, "no-pic.o": missingFromUnitA, "no-plt.o": missingFromUnitA, "large.o": missingFromUnitA,
		"gnu.so": missingFromUnitA, "lld.so": missingFromUnitA, "static.a": missingFromUnitA,
		"rdc-no-offload-new-driver.so": missingFromUnitA, "rdc-offload-new-driver.so": missingFromUnitA,
		"sound.o": nil,
	} {
		units := fixtureUnits(t, name)
		warnings, skipped := Files(units, targetNamed(t, "gfx1030"), Options{})
		wantSignatures(t, name, warnings, want...)
		if len(skipped) > 0 {
			t.Errorf("%s: skipped %v", name, skipped)
		}
		for _, unit := range units {
			if unit.Host == nil || len(unit.Host.Kernels)%3 != 0 || len(unit.Host.Variables) != len(unit.Host.Kernels)/3*4 {
				t.Errorf("%s registers %+v, not 3 kernels and 4 variables for each source file", unit.File, unit.Host)
			}
		}
	}
}

func TestMissingKernelSaysWhatIsThereInstead(t *testing.T) {
	place := &results.Location{File: "registers.hip", Line: 26}
	locate := func(_, mangled string) *results.Location {
		return map[string]*results.Location{"_ZN1a6groupsILi64EEEvPi": place}[mangled]
	}
	units := slices.Concat(fixtureUnits(t, "static.a"), fixtureUnits(t, "gnu.so"))
	warnings, _ := Files(units, targetNamed(t, "gfx1030"), Options{Locate: locate})
	wantSignatures(t, "two files with the same fault", warnings, missingFromUnitA...)
	want := results.Warning{
		Check: results.MissingKernel, Signature: missingFromUnitA[0], Kernel: "void a::groups<64>(int*)", Location: place, Hint: otherInstanceHint,
		Message: `the host registers void a::groups<64>(int*), but the gfx1030 code in static.a(no-pic.o) has void a::groups<32>(int*) instead: ` +
			`launching it aborts with "Cannot find Symbol"`,
	}
	if diff := cmp.Diff(want, warnings[0]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for _, kernel := range Kernels(units, targetNamed(t, "gfx1030"), Options{}) {
		if kernel.Unregistered {
			t.Errorf("%s would be reported twice", kernel.Name)
		}
	}
}

// The agent sends a host file's section .hip_fatbin, and what registration.Save writes.
func TestACopyGivesWhatItsFileGives(t *testing.T) {
	host, err := os.Open("testdata/gnu.so")
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	parsed, err := elf.NewFile(host)
	if err != nil {
		t.Fatal(err)
	}
	section, _ := parsed.Section(".hip_fatbin").Data()
	path := filepath.Join(t.TempDir(), "copy")
	if err := os.WriteFile(path, section, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := registration.Save(host, path); err != nil {
		t.Fatal(err)
	}
	objects, err := codeobject.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	warnings, _ := Files(UnitsOfCopy(path, "gnu.so", objects), targetNamed(t, "gfx1030"), Options{})
	wantSignatures(t, "the copy", warnings, missingFromUnitA...)
}

func TestUnreadableHostCodeIsNotPassedInSilence(t *testing.T) {
	const machineOffset = 18
	for reason, damage := range map[string]func(file []byte, parsed *elf.File){
		"not for x86-64": func(file []byte, _ *elf.File) { file[machineOffset] = byte(elf.EM_AARCH64) },
		"has an unknown form": func(file []byte, parsed *elf.File) {
			text := parsed.Section(".text")
			clear(file[text.Offset:][:text.Size])
		},
	} {
		file, err := os.ReadFile("testdata/gnu.so")
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := elf.NewFile(strings.NewReader(string(file)))
		if err != nil {
			t.Fatal(err)
		}
		damage(file, parsed)
		path := filepath.Join(t.TempDir(), "lib.so")
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		objects, _ := codeobject.Read(path)
		units, target := UnitsOf(path, "lib.so", objects), targetNamed(t, "gfx1030")
		warnings, skipped := Files(units, target, Options{})
		wantSignatures(t, reason, warnings)
		if len(skipped) != 2 || skipped[0].Check != results.MissingKernel || !strings.Contains(skipped[0].Reason, reason) {
			t.Errorf("%s: skipped %v", reason, skipped)
		}
		if slices.ContainsFunc(Kernels(units, target, Options{}), func(k results.Kernel) bool { return k.Unregistered }) {
			t.Errorf("%s: a kernel counts as unregistered", reason)
		}
	}
}

func unitFor(targets ...string) Unit {
	unit := Unit{File: "app"}
	for _, target := range targets {
		unit.Objects = append(unit.Objects, codeobject.Object{Target: target, CodeObjectVersion: 5})
	}
	return unit
}

func TestVariablesThatTheOptimizerMayDrop(t *testing.T) {
	const lacks = "the GPU's code lacks the variable "
	for _, test := range []struct{ host, device, want []string }{
		{host: []string{"table", "_ZN4demo5tableE"}, want: []string{lacks + "table", lacks + "demo::table"}},
		{host: []string{"_ZL5table.static.88e2", "_ZN4demoL5tableE", "_ZN12_GLOBAL__N_15tableE", "_Z5tableILi64EE"}},
		{host: []string{"_Z5tableILi32EE", "_Z5tableILi64EE"}, device: []string{"_Z5tableILi32EE"}},
		{host: []string{"_Z5tableILi64EE"}, device: []string{"_Z5tableILi32EE"}, want: []string{lacks + "table<64>"}},
	} {
		unit := unitFor("gfx1100")
		unit.Host, unit.Objects[0].Variables = &registration.Unit{Variables: test.host}, append([]string{}, test.device...)
		warnings, _ := Files([]Unit{unit}, targetNamed(t, "gfx1100"), Options{})
		wantSignatures(t, strings.Join(test.host, " "), warnings, test.want...)
	}
}

func TestXNACK(t *testing.T) {
	for _, test := range []struct {
		target string
		unit   Unit
		warned bool
	}{
		{"gfx90a", unitFor("gfx90a:xnack+"), true},
		{"gfx942:sramecc+", unitFor("gfx942:xnack+", "gfx90a"), true},
		{"gfx90a", unitFor("gfx90a"), false},
		{"gfx90a", unitFor("gfx90a:xnack-"), false},
		{"gfx90a", unitFor("gfx90a:xnack+", "gfx90a:xnack-"), false},
		{"gfx90a", unitFor("gfx90a:xnack+", gfx.SPIRV), false},
		{"gfx906", unitFor("gfx906:xnack+", "gfx9-generic"), false},
		{"gfx90a:xnack+", unitFor("gfx90a:xnack+"), false},
		{"gfx90a", unitFor("gfx908:xnack+"), false},
	} {
		if warnings, _ := Files([]Unit{test.unit}, targetNamed(t, test.target), Options{}); (len(warnings) == 1) != test.warned {
			t.Errorf("%s with %v: %v", test.target, test.unit.Objects, warnings)
		}
	}
}

func TestOldestRuntime(t *testing.T) {
	const version6, compressed = "code object version 6 is too new for the oldest runtime", "a compressed bundle is too new for the oldest runtime"
	for oldest, want := range map[string][]string{
		"": nil, "5.7": {version6, compressed}, "6": {version6, compressed}, "6.2": {version6}, "6.2.4": {version6}, "6.3": nil, "6.10": nil, "10.0": nil,
	} {
		warnings, _ := Files(fixtureUnits(t, "compared.o"), targetNamed(t, "gfx1100"), Options{OldestRuntime: oldest})
		wantSignatures(t, "oldest-runtime "+oldest, warnings, want...)
	}
	warnings, _ := Files([]Unit{unitFor("gfx90a")}, targetNamed(t, "gfx90a"), Options{OldestRuntime: "5.7"})
	wantSignatures(t, "version 5", warnings)
}

func comparedBuilds(t *testing.T) map[string]Build {
	t.Helper()
	units, builds := fixtureUnits(t, "compared.o"), map[string]Build{}
	for _, object := range units[0].Objects {
		target := targetNamed(t, object.Target)
		builds[target.Processor] = NewBuild(target, Kernels(units, target, Options{}))
	}
	return builds
}

func TestEmptyKernelsAreToldInEveryGeneration(t *testing.T) {
	builds := comparedBuilds(t)
	if len(builds) != 9 {
		t.Fatalf("the fixture has %d targets", len(builds))
	}
	for processor, build := range builds {
		for name, works := range build.works {
			want := !strings.HasSuffix(name, "_everywhere") || name == "dead_everywhere"
			if name == "listed" {
				want = processor == "gfx1100" || processor == "gfx950"
			}
			if works != want {
				t.Errorf("%s on %s: works is %t", name, processor, works)
			}
		}
	}
}

func TestComparisons(t *testing.T) {
	builds := comparedBuilds(t)
	var all []Build
	for _, build := range builds {
		all = append(all, build)
	}
	const empty, unused = "the kernel listed is empty or only traps", "the kernel gfx1100_only is never registered"
	// On gfx942 the kernel is empty too, but gfx950 has instructions that gfx942 lacks.
	want := map[string][]string{"gfx1100": {unused}, "gfx1103": {empty}, "gfx1151": {empty}}
	for processor, build := range builds {
		wantSignatures(t, processor, slices.Concat(EmptyKernels(build, all, nil), UnusedKernels(build, all)), want[processor]...)
	}
	wantSignatures(t, "gfx1100 alone", UnusedKernels(builds["gfx1100"], []Build{builds["gfx1100"]}))
	wantSignatures(t, "against a baseline", EmptyKernels(builds["gfx942"], nil, builds["gfx942"].EmptiedSince(builds["gfx950"])), empty)
	wantSignatures(t, "against the same baseline", EmptyKernels(builds["gfx942"], nil, builds["gfx942"].EmptiedSince(builds["gfx942"])))
}

func TestKernelsThatAreMeantForOneGPUAreNotReported(t *testing.T) {
	build := func(target string, empty ...string) Build {
		var kernels []results.Kernel
		for _, name := range []string{"void scan<1100>()", "void scan<0>()", "void add<float>()", "void add<half>()", "gemm_GFX1100()"} {
			kernels = append(kernels, results.Kernel{Name: name, Empty: slices.Contains(empty, name)})
		}
		return NewBuild(targetNamed(t, target), kernels)
	}
	builds := []Build{build("gfx1100", "void scan<0>()"), build("gfx1103", "void scan<1100>()", "void add<half>()", "gemm_GFX1100()")}
	wantSignatures(t, "gfx1100", EmptyKernels(builds[0], builds, nil))
	wantSignatures(t, "gfx1103", EmptyKernels(builds[1], builds, nil), "the kernel void add<half>() is empty or only traps")
}
