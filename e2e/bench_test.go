package e2e_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var rounds, manyFiles int

func init() {
	flag.IntVar(&rounds, "rounds", 1, "how often each benchmark is repeated, for a median")
	flag.IntVar(&manyFiles, "files", 500, "how many HIP files, and how many C++ files, BenchmarkManyFiles has")
}

const (
	hostFiles, kernelFiles = 8, 6
	benchTargets           = "gfx906 gfx908 gfx90a gfx1030"
	benchRow               = "rocm: [{name: debian, image: REGISTRY/hip:debian}]\n"
	thrustRow              = "rocm: [{name: forky, image: REGISTRY/hip:forky}]\npackages: [librocthrust-dev, librocprim-dev, cmake, ninja-build, ccache]\n"
)

const hostSource = `#include <algorithm>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <vector>
template <int N> struct NAME_record { std::string text; double weight[N]; };
template <int N> std::string NAME_rank(std::istream &in) {
  std::map<std::string, std::vector<NAME_record<N>>> groups;
  for (NAME_record<N> r; in >> r.text >> r.weight[N - 1];) groups[r.text.substr(0, N)].push_back(r);
  std::ostringstream out;
  for (auto &group : groups) {
    std::sort(group.second.begin(), group.second.end(), [](auto &a, auto &b) { return a.weight[N - 1] < b.weight[N - 1]; });
    out << group.first << group.second.front().text;
  }
  return out.str();
}
std::string NAME(std::istream &in) { return NAME_rank<1>(in) + NAME_rank<2>(in); }
`

const kernelSource = hipHeader + `template <int N> __global__ void NAME_smooth(float *x) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < N; i++) sum += sinf(x[threadIdx.x + i]) * expf(x[i]);
  x[threadIdx.x] = sum;
}
void NAME(float *x) { NAME_smooth<4><<<1, 64>>>(x); NAME_smooth<8><<<1, 64>>>(x); NAME_smooth<16><<<1, 64>>>(x); }
`

const benchMakefile = `SOURCE = .
VPATH = $(SOURCE)
HOST = $(patsubst $(SOURCE)/%.cpp,%.o,$(wildcard $(SOURCE)/*.cpp))
DEVICE = $(patsubst $(SOURCE)/%.hip,%.o,$(wildcard $(SOURCE)/*.hip))
libbench.a: $(HOST) $(DEVICE)
	ar rcs $@ $^
%.o: %.cpp
	g++ -O2 -c $< -o $@
%.o: %.hip
	hipcc -O2 $(HIPFLAGS) -c $< -o $@
`

var thrustSources = files{
	"CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
project(bench LANGUAGES CXX HIP)
find_package(rocthrust REQUIRED)
file(GLOB sources *.hip)
add_library(bench ${sources})
target_include_directories(bench PRIVATE $<TARGET_PROPERTY:roc::rocthrust,INTERFACE_INCLUDE_DIRECTORIES>)
`,
	"sum.hip": `#include <thrust/device_vector.h>
#include <thrust/reduce.h>
float NAME(const thrust::device_vector<float> &v) { return thrust::reduce(v.begin(), v.end()); }
`,
	"saxpy.hip": `#include <thrust/device_vector.h>
#include <thrust/transform.h>
struct NAME_step { float a; __host__ __device__ float operator()(float x, float y) const { return a * x + y; } };
void NAME(float a, const thrust::device_vector<float> &x, thrust::device_vector<float> &y) {
  thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), NAME_step{a});
}
`,
	"offsets.hip": `#include <thrust/device_vector.h>
#include <thrust/scan.h>
void NAME(thrust::device_vector<int> &v) { thrust::exclusive_scan(v.begin(), v.end(), v.begin()); }
`,
	"largest.hip": `#include <rocprim/rocprim.hpp>
hipError_t NAME(void *scratch, size_t &bytes, const double *in, double *out, size_t n) {
  return rocprim::reduce(scratch, bytes, in, out, n, rocprim::maximum<double>());
}
`,
}

// thrustBuild configures and builds one target in the folder $1, for the target $2, with further options for CMake.
const thrustBuild = `#!/bin/bash -e
cmake -GNinja -B "$1" -DCMAKE_BUILD_TYPE=Release -DCMAKE_HIP_ARCHITECTURES="$2" "${@:3}"
cmake --build "$1" --parallel "$JOBS"
`

// thrustLoop prints the seconds of the cold loop with ccache, and of the same loop after sum.hip was edited.
const thrustLoop = `#!/bin/bash -e
export JOBS=1 CCACHE_DIR=$PWD/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
TIMEFORMAT=loop=%R
time printf '%s\n' $TARGETS | xargs -P "$(nproc)" -I{} ./build.sh {} {} -DCMAKE_{CXX,HIP}_COMPILER_LAUNCHER=ccache
echo 'int edited;' >>sum.hip
TIMEFORMAT=warm=%R
time printf '%s\n' $TARGETS | xargs -P "$(nproc)" -n 1 cmake --build
`

// thrustFloor prints the seconds of each target's device work and of the host work once, with nothing to configure.
const thrustFloor = `#!/bin/bash -e
cmake -GNinja -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_HIP_ARCHITECTURES=gfx90a
ninja -C build -t commands | sed -n 's/ -MD .* -x hip/ -o half$$.o -x hip/p' >commands
for target in $TARGETS; do
  sed "s/gfx90a/$target/; s/$/ --cuda-device-only/" commands >>halves
done
sed 's/$/ --cuda-host-only/' commands >>halves
TIMEFORMAT=floor=%R
time xargs -a halves -d '\n' -P "$(nproc)" -n 1 sh -c
`

// fresh gives code symbol names that no cache has seen.
func fresh(code string) string { return strings.ReplaceAll(code, "NAME", "f"+rand.Text()) }

func benchProject(b *testing.B, config string) *project {
	b.Helper()
	sources := files{"Makefile": benchMakefile}
	for i := range hostFiles {
		sources[fmt.Sprintf("host%d.cpp", i)] = fresh(hostSource)
	}
	for i := range kernelFiles {
		sources[fmt.Sprintf("kernel%d.hip", i)] = fresh(kernelSource)
	}
	return newProject(b, benchRow+"gfx: "+benchTargets+"\n"+config, sources)
}

func timed(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds()
}

// shellLoop is the loop that a user would write: a build folder for each target, and as many at once as
// there are cores. It keeps those folders, so that make rebuilds only what has changed.
type shellLoop struct {
	*project
	folders string
}

func newShellLoop(p *project) shellLoop { return shellLoop{p, p.t.TempDir()} }

// seconds runs the loop once.
func (l shellLoop) seconds() float64 {
	return timed(func() {
		l.shell(fmt.Sprintf(`cd %q; mkdir -p %s; ls | xargs -P %d -I{} make -s -C {} -f %q SOURCE=%q HIPFLAGS=--offload-arch={}`,
			l.folders, benchTargets, runtime.NumCPU(), l.path("Makefile"), l.dir))
	})
}

// printedFigure reads a line name=number from the log of a run's first cell.
func printedFigure(b *testing.B, o outcome, name string) float64 {
	b.Helper()
	_, rest, _ := strings.Cut("\n"+o.read(o.Cells[0].Log), "\n"+name+"=")
	line, _, _ := strings.Cut(rest, "\n")
	figure, err := strconv.ParseFloat(line, 64)
	must(b, err)
	return figure
}

// samples collects figures by their unit, and reports the median of each.
type samples map[string][]float64

func (s samples) add(unit string, value float64) { s[unit] = append(s[unit], value) }

func (s samples) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, values := range s {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
		b.Logf("%s: %.3f", unit, values)
	}
}

// entryPoints are the command and the Dagger module.
var entryPoints = map[string]func(*project){
	"cli":    func(p *project) { p.run(0) },
	"module": func(p *project) { p.call(0, "matrix") },
}

// prepareMakefileRow pulls the image, prepares the row and builds the module. A row is prepared for the
// tools that its project needs, so this one has a Makefile too.
func prepareMakefileRow(b *testing.B, run func(*project)) {
	b.Helper()
	needEngine(b)
	needProgram(b, "hipcc")
	run(newProject(b, benchRow+"gfx: "+benchTargets, files{"Makefile": benchMakefile, "kernel.hip": fresh(kernelSource)}))
}

// BenchmarkMakefile compares runs with a shell loop. Each case can run by itself, as in
// -bench 'Makefile/cli/edited', and each figure is a ratio within one round.
func BenchmarkMakefile(b *testing.B) {
	for _, entry := range slices.Sorted(maps.Keys(entryPoints)) {
		run := entryPoints[entry]
		b.Run(entry+"/cold", func(b *testing.B) {
			prepareMakefileRow(b, run)
			s := samples{}
			for range rounds {
				loop := newShellLoop(benchProject(b, "")).seconds()
				s.add("cold-loop-s", loop)
				for unit, config := range map[string]string{"cold/loop": "", "fused/loop": "fuse: true"} {
					p := benchProject(b, config)
					s.add(unit, timed(func() { run(p) })/loop)
				}
			}
			s.report(b)
		})
		b.Run(entry+"/edited", func(b *testing.B) {
			prepareMakefileRow(b, run)
			benchmarkEdit(b, benchProject(b, ""), run)
		})
		b.Run(entry+"/unchanged", func(b *testing.B) {
			prepareMakefileRow(b, run)
			p, saved := benchProject(b, ""), b.TempDir()
			run(p)
			s := samples{}
			for range rounds {
				s.add("unchanged-s", timed(func() { run(p) }))
			}
			// Such a run asks the engine only for the image's digest, so a new engine would do the same work.
			for i := 0; entry == "cli" && i <= rounds; i++ {
				if seconds := timed(func() { p.run(0, "--cache-dir", saved) }); i > 0 {
					s.add("from-cache-dir-s", seconds)
				}
			}
			s.report(b)
		})
	}
}

// benchmarkEdit edits one kernel in each round, and compares a run with the loop that has kept its build
// folders. The loop starts with the objects of a first run, which spares it a cold build.
func benchmarkEdit(b *testing.B, p *project, run func(*project)) {
	b.Helper()
	loop, s, config := newShellLoop(p), samples{}, p.read("gfxmatrix.yaml")
	p.configure(config + "\nartifacts: '*.o'")
	first := p.run(0, "--out", b.TempDir())
	for _, cell := range first.Cells {
		must(b, os.CopyFS(filepath.Join(loop.folders, cell.GFX), os.DirFS(filepath.Join(first.dir, "artifacts", cell.ID))))
	}
	loop.seconds()
	p.configure(config)
	for range rounds {
		p.write(files{"kernel0.hip": fresh(kernelSource)})
		warm, edited := loop.seconds(), timed(func() { run(p) })
		s.add("warm-loop-s", warm)
		s.add("edited-s", edited)
		s.add("edited/warm-loop", edited/warm)
	}
	s.report(b)
}

// BenchmarkManyFiles edits one kernel of a project with 500 HIP files and 500 C++ files. The other files
// hold little code, to keep the first build short. They do include the usual headers, since those add to
// the cost of a cache hit.
func BenchmarkManyFiles(b *testing.B) {
	prepareMakefileRow(b, entryPoints["cli"])
	sources := files{"Makefile": benchMakefile}
	for i := range manyFiles {
		sources[fmt.Sprintf("host%d.cpp", i)] = fresh("#include <vector>\nint NAME(std::vector<int> &v) { return v[0]; }\n")
		sources[fmt.Sprintf("kernel%d.hip", i)] = fresh(hipHeader + "__global__ void NAME(int *x) { x[threadIdx.x]++; }\n")
	}
	benchmarkEdit(b, newProject(b, benchRow+"gfx: "+benchTargets, sources), entryPoints["cli"])
}

func thrustProject(b *testing.B, config string) *project {
	b.Helper()
	p := newProject(b, thrustRow+config, files{"build.sh": thrustBuild, "loop.sh": thrustLoop, "floor.sh": thrustFloor})
	for name, content := range thrustSources {
		p.write(files{name: fresh(content)})
	}
	return p
}

// thrustByHand runs a script in the row's image, as the step of a cell in which we neither cache nor check a compile.
func thrustByHand(b *testing.B, script string) outcome {
	b.Helper()
	const plain = "verify: never\ncompiler-cache: false\nchecks: {argument-size: off, launch-limits: off, wave-width: off}\n"
	return thrustProject(b, oneTarget+plain+"build: TARGETS='"+benchTargets+"' ./"+script).run(0)
}

// coldThrustProject returns a project of which no cache knows anything, though its row is prepared.
func coldThrustProject(b *testing.B) *project {
	b.Helper()
	config := "gfx: " + benchTargets + "\n"
	thrustProject(b, config+"verify: never\nbuild: exit 0; ./build.sh").run(0)
	// The folder's name is new, so that the cache knows nothing that CMake runs there either.
	return thrustProject(b, config+`build: ./build.sh build`+rand.Text()+` "$GFX"`)
}

// BenchmarkThrust is a CMake project on rocThrust and rocPRIM in which every file is HIP.
func BenchmarkThrust(b *testing.B) {
	needEngine(b)
	b.Run("floor", func(b *testing.B) {
		s := samples{}
		for range rounds {
			floor, p := printedFigure(b, thrustByHand(b, "floor.sh"), "floor"), coldThrustProject(b)
			s.add("floor-s", floor)
			s.add("cold/floor", timed(func() { p.run(0) })/floor)
		}
		s.report(b)
	})
	b.Run("loop", func(b *testing.B) {
		s := samples{}
		for range rounds {
			o, p := thrustByHand(b, "loop.sh"), coldThrustProject(b)
			loop, warm := printedFigure(b, o, "loop"), printedFigure(b, o, "warm")
			s.add("loop-s", loop)
			s.add("warm-loop-s", warm)
			s.add("cold/loop", timed(func() { p.run(0) })/loop)
			p.write(files{"sum.hip": p.read("sum.hip") + "int edited;\n"})
			s.add("edited/warm-loop", timed(func() { p.run(0) })/warm)
		}
		s.report(b)
	})
}

// compileLoop prints the microseconds that a small compile takes longer through the agent. It alternates
// the two ways, so that both meet the same machine. With $1, each source is new to the cache.
const compileLoop = `#!/bin/bash -e
real=$(readlink -f "$(command -v gcc)").real more=0 count=200
for ((i = 0; i < count; i++)); do
  echo "int n$UNIQUE${1:+$i};" >a.c
  start=${EPOCHREALTIME/./}
  gcc -c a.c
  middle=${EPOCHREALTIME/./}
  "$real" -c a.c
  ((more += 2 * middle - start - ${EPOCHREALTIME/./})) || true
done
echo "more=$((more / count))"
`

// BenchmarkCompileThroughAgent is what standing in front of the compiler adds to one compile.
func BenchmarkCompileThroughAgent(b *testing.B) {
	needEngine(b)
	s := samples{}
	for range rounds {
		for unit, config := range map[string]string{
			"ms/compile": "compiler-cache: false\nbuild: ./loop.sh", "ms/miss": "build: ./loop.sh new", "ms/hit": "build: ./loop.sh",
		} {
			p := newProject(b, benchRow+oneTarget+"verify: never\nenv: {UNIQUE: "+rand.Text()+"}\n"+config, files{"loop.sh": compileLoop})
			s.add(unit, printedFigure(b, p.run(0), "more")/1000)
		}
	}
	s.report(b)
}

// BenchmarkEmptyCells is gfxmatrix's own cost: a whole run of empty builds, divided by its cells.
func BenchmarkEmptyCells(b *testing.B) {
	needEngine(b)
	for _, entry := range slices.Sorted(maps.Keys(entryPoints)) {
		for _, cells := range []int{20, 200} {
			b.Run(fmt.Sprint(entry, "/", cells), func(b *testing.B) {
				config := benchRow + oneTarget + "verify: never\nbuild: 'true'\n"
				entryPoints[entry](newProject(b, config, nil))
				config += "axes:\n  n:\n"
				for n := range cells {
					config += fmt.Sprintf("    - %d\n", n)
				}
				s := samples{}
				for range rounds {
					p := newProject(b, config, nil)
					s.add("s/cell", timed(func() { entryPoints[entry](p) })/float64(cells))
				}
				s.report(b)
			})
		}
	}
}
