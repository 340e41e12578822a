package e2e_test

import (
	"crypto/rand"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	hostFiles, kernelFiles = 8, 6
	benchTargets           = "gfx906 gfx908 gfx90a gfx1030"
	benchRow               = "rocm: [{name: debian, image: REGISTRY/hip:debian}]\n"
	rounds                 = 3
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

const benchMakefile = `HOST = $(patsubst %.cpp,%.o,$(wildcard *.cpp))
DEVICE = $(patsubst %.hip,%.o,$(wildcard *.hip))
libbench.a: $(HOST) $(DEVICE)
	ar rcs $@ $^
host: $(HOST)
%.o: %.cpp
	g++ -O2 -c $< -o $@
%.o: %.hip
	hipcc -O2 $(HIPFLAGS) -c $< -o $@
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

// bare is the loop that a user would write: a copy for each target, as many at once as there are cores.
func bare(p *project) {
	p.shell(fmt.Sprintf(`printf '%%s\n' %s | xargs -P %d -I{} sh -c 'mkdir {} && cp Makefile *.cpp *.hip {} && make -C {} HIPFLAGS=--offload-arch={}'`,
		benchTargets, runtime.NumCPU()))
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

var doors = map[string]func(*project){
	"cli":    func(p *project) { p.run(0) },
	"module": func(p *project) { p.call(0, "matrix") },
}

// BenchmarkAgainstBare gives each case as a share of the bare time in the same round.
func BenchmarkAgainstBare(b *testing.B) {
	needEngine(b)
	needProgram(b, "hipcc")
	for _, door := range []string{"cli", "module"} {
		b.Run(door, func(b *testing.B) {
			run := func(p *project) float64 { return timed(func() { doors[door](p) }) }
			// This pulls the image, prepares the row and builds the module.
			run(newProject(b, benchRow+"gfx: "+benchTargets+"\nverify: never\nbuild: 'true'", nil))
			s := samples{}
			for range rounds {
				p := benchProject(b, "")
				whole := timed(func() { bare(p) })
				s.add("bare-s", whole)

				p = benchProject(b, "")
				s.add("cold", run(p)/whole)
				p.write(files{"kernel0.hip": fresh(kernelSource)})
				s.add("edited", run(p)/whole)
				s.add("unchanged", run(p)/whole)
				s.add("fused", run(benchProject(b, "fuse: true"))/whole)
			}
			s.report(b)
		})
	}
}

// BenchmarkHostShare shows how the generated project's compile time divides.
func BenchmarkHostShare(b *testing.B) {
	needProgram(b, "hipcc")
	p := benchProject(b, "")
	host := timed(func() { p.shell("make host") })
	device := timed(func() { p.shell("make HIPFLAGS=--offload-arch=gfx90a") })
	samples{"host-share": {host / (host + device)}}.report(b)
}

// BenchmarkEmptyCells is gfxmatrix's own cost: a whole run of empty builds, divided by its cells.
func BenchmarkEmptyCells(b *testing.B) {
	needEngine(b)
	for _, door := range []string{"cli", "module"} {
		for _, cells := range []int{20, 200} {
			b.Run(fmt.Sprint(door, "/", cells), func(b *testing.B) {
				config := benchRow + oneTarget + "verify: never\nbuild: 'true'\n"
				doors[door](newProject(b, config, nil))
				config += "axes:\n  n:\n"
				for n := range cells {
					config += fmt.Sprintf("    - %d\n", n)
				}
				s := samples{}
				for range rounds {
					p := newProject(b, config, nil)
					s.add("s/cell", timed(func() { doors[door](p) })/float64(cells))
				}
				s.report(b)
			})
		}
	}
}
