package analysis

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

const deviceHalf = `; ModuleID = 'k.hip'
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [4 x i32] undef
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(4) byref([3 x i16]) %unused) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %x, 63
  %bit = shl i32 1, %lane
  %some = icmp ne i32 %x, 40
  br i1 %some, label %loop, label %end
loop:
  %d = phi i32 [ 128, %0 ], [ %half, %loop ]
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %some)
  %low = trunc i64 %votes to i32
  %far = call i32 @llvm.amdgcn.ds.bpermute(i32 %d, i32 %low)
  %chosen = select i1 %some, i32 %far, i32 %bit
  store i32 %chosen, ptr addrspace(3) @tile
  store i32 %bit, ptr addrspace(1) %p
  %half = lshr i32 %d, 1
  %more = icmp ugt i32 %d, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,128" "target-cpu"="gfx90a" }
`

const hostHalf = `target triple = "x86_64-pc-linux-gnu"
@k = constant ptr @__device_stub__k
@elsewhere = external constant ptr
define void @__device_stub__k(ptr byval([5 x i8]) %0) {
  %lds = alloca i64
  %all = alloca [1 x ptr]
  store ptr %0, ptr %all
  call i32 @__hipPopCallConfiguration(ptr null, ptr null, ptr %lds, ptr null)
  %size = load i64, ptr %lds
  call i32 @hipLaunchKernel(ptr @k, i64 0, i32 0, i64 0, i32 0, ptr %all, i64 %size, ptr null)
  ret void
}
declare void @_ZN3ns218__device_stub__sumEv()
declare i32 @hipDeviceGetAttribute(ptr, i32, i32)
define i32 @main() {
  %lanes = alloca i32
  %stub = load ptr, ptr @elsewhere
  call i32 @__hipPushCallConfiguration(i64 4294967297, i32 1, i64 8589934656, i32 1, i64 100, ptr null)
  call void %stub()
  call i32 @__hipPushCallConfiguration(i64 4294967297, i32 1, i64 4294967328, i32 1, i64 0, ptr null)
  call void @_ZN3ns218__device_stub__sumEv()
  call i32 @hipDeviceGetAttribute(ptr %lanes, i32 87, i32 0)
  %real = load i32, ptr %lanes
  %wide = icmp sgt i32 %real, 32
  br i1 %wide, label %launch, label %end
launch:
  call i32 @__hipPushCallConfiguration(i64 4294967297, i32 1, i64 4294967552, i32 1, i64 0, ptr null)
  call void @__device_stub__k(ptr null)
  br label %end
end:
  ret i32 0
}
`

func read(text string) (facts.Unit, error) {
	module := ir.Parse(text)
	return readHalf(module, module)
}

func TestFactsOfEachHalf(t *testing.T) {
	device := func(processor string, waveSize int, assumptions ...facts.Assumption) facts.Unit {
		return facts.Unit{Devices: []facts.Device{{Processor: processor, WaveSize: waveSize, Kernels: []facts.Kernel{{
			Name: "k", Arguments: []facts.Argument{{Size: 8}, {Size: 6, Unused: true}}, MaxThreads: 128, LDS: 16, Assumptions: assumptions,
		}}}}}
	}
	ballot, shift := facts.Assumption{Kind: facts.HalfBallot, MinThreads: 33}, facts.Assumption{Kind: facts.NarrowShift, Amount: 63, MinThreads: 33, AlongX: true}
	for text, want := range map[string]facts.Unit{
		deviceHalf: device("gfx90a", 64, ballot, shift),
		strings.Replace(deviceHalf, "gfx90a", "gfx1100", 1):                                          device("gfx1100", 32, facts.Assumption{Kind: facts.FarShuffle, Amount: 32}),
		strings.Replace(deviceHalf, `"gfx90a"`, `"gfx1100" "target-features"="+wavefrontsize64"`, 1): device("gfx1100", 64, ballot, shift),
		hostHalf: {Host: &facts.Host{
			Stubs: []facts.Stub{{Kernel: "k", ArgumentSizes: []int{5}, Exported: true}},
			Launches: []facts.Launch{
				{Kernel: "k", Block: [3]int{256, 1, 1}, Guard: facts.TestsWave},
				{Kernel: "elsewhere", Block: [3]int{64, 2, 1}, LDS: 100},
				{Kernel: "_ZN3ns23sumEv", Block: [3]int{32, 1, 1}},
			},
		}},
	} {
		got, err := read(text)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("error %v, (-want +got):\n%s", err, diff)
		}
	}
}

func TestUnknownSyntaxIsAnError(t *testing.T) {
	for _, text := range []string{
		strings.Replace(deviceHalf, "and i32 %x, 63", "and i32 %x", 1),
		strings.Replace(deviceHalf, "[3 x i16]", "[3 x b16]", 1),
		strings.Replace(hostHalf, "[5 x i8]", "%struct.Missing", 1),
		strings.Replace(hostHalf, "label %launch", "label %gone", 1),
	} {
		if unit, err := read(text); err == nil {
			t.Errorf("no error, but %+v", unit)
		}
	}
}

func TestCutIRKeepsEveryMessage(t *testing.T) {
	const before, after = "k.hip:1:2: warning: a\n  1 | // *** IR Dump After x\n\x1b[0m", "warning: b\n2 warnings generated.\n"
	for _, start := range []string{"*** IR Dump After ConstantMergePass on [module] ***\n", "; *** IR Dump After x ***\n"} {
		if module, messages := cutIR(before + start + deviceHalf + after); module != deviceHalf || messages != before+after {
			t.Errorf("the messages are %q, and the module is\n%s", messages, module)
		}
	}
}

func TestJobForAnalysisWritesNothing(t *testing.T) {
	job := Job(strings.Fields("clang -cc1 -triple x86_64-linux -emit-obj -dependency-file k.d -MT k.o -MP -O2 -ftime-trace=k.json -opt-record-file k.yaml " +
		"-mllvm -print-after-all -mllvm -inline-all -fdebug-prefix-map=/src=. -fcuda-include-gpubinary /tmp/k.hipfb -o k.o -x hip k.hip"))
	quiet := job.ForAnalysis("/src", "/src/build")
	if slices.ContainsFunc(quiet[:len(quiet)-1], func(arg string) bool { return strings.Contains(arg, "k.") || arg == "-MP" }) ||
		!job.printsIR() || quiet.printsIR() || job.hasLines() || !quiet.hasLines() || !quiet.IsHalf() || !quiet.has("-inline-all") || quiet.Source() != "k.hip" {
		t.Errorf("the job is %q", quiet)
	}
}

// FuzzReadHalf checks that no text makes the analysis panic or hang.
func FuzzReadHalf(f *testing.F) {
	f.Add(deviceHalf)
	f.Add(strings.Replace(deviceHalf, "gfx90a", "gfx1100", 1))
	f.Add(hostHalf)
	f.Fuzz(func(_ *testing.T, text string) {
		_, _ = read(text)
		_, _ = cutIR(banner + "\n" + text)
		module := ir.Parse(text)
		_ = optimizable(module, slices.Concat(launchingFunctions(module), waveFunctions(module, false)), false)
	})
}
