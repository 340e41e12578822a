package reports_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

// BenchmarkReports draws 10,000 results, half of them failures: of 20 findings, or each of its own.
func BenchmarkReports(b *testing.B) {
	for _, findings := range []int{20, 5000} {
		run := tenThousand(findings)
		for _, name := range slices.Sorted(maps.Keys(formats)) {
			b.Run(fmt.Sprintf("%d-findings/%s", findings, name), func(b *testing.B) {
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
	for _, findings := range []int{20, 5000} {
		b.Run(fmt.Sprintf("%d-findings", findings), func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), "results.json"))
			if err != nil {
				b.Fatal(err)
			}
			defer file.Close()
			if err := tenThousand(findings).Write(file); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				readAndReport(b, io.NewSectionReader(file, 0, math.MaxInt64))
			}
			// Sys never shrinks, so it bounds the peak.
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}

// BenchmarkManyFailures does the work of `gfxmatrix merge` on 12 cells that all have the same many failures.
// Four times the failures should take four times as long.
func BenchmarkManyFailures(b *testing.B) {
	for _, count := range []int{1250, 5000} {
		b.Run(fmt.Sprintf("%d-failures", count), func(b *testing.B) {
			run := gridtest.Run("gfx90a gfx942 gfx1030 gfx1100\n6.0 pass pass pass pass\n6.2 pass pass pass pass\n6.4 pass pass pass pass")
			failures := make([]results.Failure, count)
			for i := range failures {
				failures[i] = errorAt(i+1, fmt.Sprint("use of undeclared identifier 'name", i, "'"), "")
				failures[i].Excerpt = strings.Repeat(failures[i].Evidence+"\n", 4)
			}
			for i := range run.Cells {
				run.Cells[i].SetFailures(failures)
			}
			var file bytes.Buffer
			if err := run.Write(&file); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				readAndReport(b, bytes.NewReader(file.Bytes()))
			}
		})
	}
}

// readAndReport reads results, works out their findings, and writes them again with every report.
func readAndReport(b *testing.B, file io.Reader) {
	b.Helper()
	run, err := results.Read(file)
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

func errorAt(line int, message, hint string) results.Failure {
	return results.Failure{
		Cause: results.CompileError, Signature: message, Hint: hint,
		Evidence: fmt.Sprintf("a.hip:%d: error: %s", line, message), Location: &results.Location{File: "a.hip", Line: line},
	}
}

func tenThousand(findings int) *results.Run {
	run := large(100, findings)
	run.Reproducers = []results.Reproducer{{Signature: run.Cells[0].Signature, Cell: run.Cells[0].ID}}
	return run
}
