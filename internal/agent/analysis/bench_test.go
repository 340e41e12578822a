package analysis_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cache"
)

var benchSources = map[string]string{
	"kernels": `#include <hip/hip_runtime.h>
template <int N> __global__ void smooth(float *x) {
  float sum = 0;
  for (int i = 0; i < N; i++) sum += sinf(x[threadIdx.x + i]) * expf(x[i]);
  for (int d = warpSize / 2; d > 0; d /= 2) sum += __shfl_down(sum, d);
  x[threadIdx.x] = sum;
}
void run(float *x) { smooth<4><<<1, 64>>>(x); smooth<8><<<1, 64>>>(x); smooth<16><<<1, 64>>>(x); }
`,
	"thrust": `#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
int offsets(thrust::device_vector<int> &v) {
  thrust::exclusive_scan(v.begin(), v.end(), v.begin());
  return thrust::reduce(v.begin(), v.end());
}
`,
}

// processorTime adds up that of this process and of the children that have ended.
func processorTime() (seconds float64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // It fails only for a wrong argument.
		seconds += time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	return seconds
}

// BenchmarkFacts compiles a HIP file with and without gathering facts, in turn, and reports what they
// add to the processor time. A cold run does more than compile HIP, so its share is smaller.
func BenchmarkFacts(b *testing.B) {
	for name, source := range benchSources {
		for _, flags := range []string{"-O3", "-O0 -g"} {
			b.Run(name+" "+flags, func(b *testing.B) {
				b.Chdir(b.TempDir())
				root, _ := os.Getwd()
				if err := os.WriteFile(filepath.Join(root, "k.hip"), []byte(source), 0o644); err != nil {
					b.Fatal(err)
				}
				seconds := map[string]float64{}
				for b.Loop() {
					for _, analyzer := range []string{"", "bench"} {
						cmd := clangCommand(b, append(strings.Fields(flags), "-std=c++17", "--offload-arch=gfx90a", "-c", "k.hip")...)
						before := processorTime()
						if _, err := cache.Run(cache.Settings{Source: root, Scratch: root, Analyzer: analyzer}, cmd); err != nil {
							b.Skipf("%s does not compile here: %v", name, err)
						}
						seconds[analyzer] += processorTime() - before
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(seconds[""]/float64(b.N), "s/compile")
				b.ReportMetric(100*(seconds["bench"]/seconds[""]-1), "%added")
			})
		}
	}
}
