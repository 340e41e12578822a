package reports_test

import (
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// BenchmarkReports draws 10,000 results, half of them failures: of 20 faults, or each of its own.
func BenchmarkReports(b *testing.B) {
	for _, faults := range []int{20, 5000} {
		run := tenThousand(faults)
		for _, name := range slices.Sorted(maps.Keys(formats)) {
			b.Run(fmt.Sprintf("%d-faults/%s", faults, name), func(b *testing.B) {
				for b.Loop() {
					if err := formats[name](io.Discard, run); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkEverything reads 10,000 results, works out their findings, and writes them with every report.
func BenchmarkEverything(b *testing.B) {
	for _, faults := range []int{20, 5000} {
		b.Run(fmt.Sprintf("%d-faults", faults), func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), "results.json"))
			if err != nil {
				b.Fatal(err)
			}
			defer file.Close()
			if err := tenThousand(faults).Write(file); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				run, err := results.Read(io.NewSectionReader(file, 0, math.MaxInt64))
				if err != nil {
					b.Fatal(err)
				}
				judge.Conclude(run)
				if err := run.Write(io.Discard); err != nil {
					b.Fatal(err)
				}
				for _, r := range formats {
					if err := r(io.Discard, run); err != nil {
						b.Fatal(err)
					}
				}
			}
			// Sys never shrinks, so it bounds the peak.
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}

func tenThousand(faults int) *results.Run {
	run := large(100, faults)
	run.Reproducers = []results.Reproducer{{Signature: run.Cells[0].Signature, Cell: run.Cells[0].ID}}
	return run
}
