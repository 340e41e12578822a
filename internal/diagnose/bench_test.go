package diagnose

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const finalError = "\nsrc/last.hip:9:3: error: no member named 'x' in 'dim3'\nmake: *** [Makefile:4: last.o] Error 1\n"

// filler is a kind of text that makes a log huge. It writes its ith piece.
type filler struct {
	name  string
	piece func(i int) string
}

var fillers = []filler{
	{"build", buildOutput},
	{"decorated", func(i int) string {
		const prefix = "2026-03-01T10:20:30.1234567Z \x1b[1;32m"
		return prefix + strings.ReplaceAll(buildOutput(i), "\n", "\x1b[0m\r\n"+prefix) + "caf\xe9\x1b[0m\r\n"
	}},
	{"verbose-make", func(i int) string {
		return fmt.Sprintf("cd /build/src && ccache /opt/rocm/bin/hipcc -O3 -Werror -I/src/include -o k%[1]d.o -c /src/k%[1]d.hip\n"+
			"make[2]: Leaving directory '/build/src%[1]d'\n-- Installing: /usr/include/ssl/error%[1]d.h\n", i)
	}},
	{"progress", func(i int) string { return fmt.Sprintf("[%d/99999] Building HIP object src/kernel_%d.hip.o\n", i, i) }},
	{"passed-tests", func(i int) string {
		return fmt.Sprintf("[ RUN      ] Ssl.ConnectionRefused/%d\n[       OK ] Ssl.ConnectionRefused/%d (3 ms)\n", i, i)
	}},
	{"errors", func(i int) string {
		return fmt.Sprintf("src/k.hip:%d:7: error: use of undeclared identifier 'v%d'\n    v%d = 1;\n    ^\n", i, i, i)
	}},
	{"template-errors", func(i int) string {
		return fmt.Sprintf("In file included from src/k%[1]d.hip:3:\ninclude/scan.hpp:%[1]d:7: error: no matching function for call to 'load%[1]d'\n"+
			"   41 |     load<T>(x);\n      |     ^~~~~~~\nsrc/k%[1]d.hip:9:3: note: in instantiation of 'scan<float, %[1]d>' requested here\n"+
			"include/scan.hpp:50:1: error: %[2]s\n2 errors generated when compiling for gfx90a.\nmake[2]: *** [k%[1]d.o] Error 1\n",
			i, []string{"static assertion failed", "expected expression", "unknown type name 'T'", "cannot find a conversion"}[i%4])
	}},
	{"retries", func(i int) string {
		return fmt.Sprintf("WARNING: Retrying (Retry(total=4, connect=None)) after connection broken by 'ReadTimeoutError': /simple/p%d/\n"+
			"Collecting p%d\n  Downloading p%d.whl (12 kB)\n", i, i, i)
	}},
	{"near-misses", func(i int) string {
		return fmt.Sprintf("note %d: the ssl certificate test for gfx90a had no error: 0 failed, connection kept, exit code 0\n", i)
	}},
	{"one-line", func(i int) string { return fmt.Sprintf("-I/opt/rocm/include/dir%d -DERROR_%d=1 ", i, i) }},
	{"one-line-of-errors", func(i int) string { return fmt.Sprintf("k.hip:%d:7: error: no 'v%d' ", i, i) }},
	{"short-lines", func(i int) string { return fmt.Sprintf("%d\n", i) }},
	{"binary", func(i int) string {
		noise := make([]byte, 512)
		_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}).Read(noise)
		return string(noise)
	}},
}

func buildOutput(i int) string {
	return fmt.Sprintf("[%3d%%] Building HIP object src/CMakeFiles/app.dir/kernel_%[2]d.hip.o\n"+
		"/opt/rocm/bin/hipcc -O3 -std=c++17 --offload-arch=gfx90a -I/src/include -o kernel_%[2]d.hip.o -c /src/kernel_%[2]d.hip\n"+
		"/src/kernel_%[2]d.hip:41:9: warning: unused variable 'error' [-Wunused-variable]\n"+
		"   41 |     int error = 0;\n      |         ^~~~~\n"+
		"1 warning generated when compiling for gfx90a.\n", i%100, i)
}

// hugeLog repeats a megabyte of filler, and then fails. It holds only that megabyte.
func hugeLog(piece func(int) string, megabytes int) (open func() io.Reader, size int64) {
	var block strings.Builder
	for i := 0; block.Len() < 1<<20; i++ {
		block.WriteString(piece(i))
	}
	return func() io.Reader {
		var parts []io.Reader
		for range megabytes {
			parts = append(parts, strings.NewReader(block.String()))
		}
		return io.MultiReader(append(parts, strings.NewReader(finalError))...)
	}, int64(megabytes * block.Len())
}

func BenchmarkLog(b *testing.B) {
	// The failures of many tools, end to end. Each round has its own file names, so that none is a repeat.
	samples := ownLogs(b)
	mixed := filler{"mixed", func(i int) string {
		return strings.ReplaceAll(samples[i%len(samples)].log, ".hip", fmt.Sprint(i, ".hip"))
	}}
	for _, filler := range append(fillers, mixed) {
		b.Run(filler.name, func(b *testing.B) {
			open, size := hugeLog(filler.piece, 32)
			b.SetBytes(size)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Explain(open(), 0, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// heapGauge is an empty reader that notes how much memory is live when it is reached.
type heapGauge struct{ bytes uint64 }

func (g *heapGauge) Read([]byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	g.bytes = stats.HeapAlloc
	return 0, io.EOF
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	for _, filler := range fillers {
		t.Run(filler.name, func(t *testing.T) {
			var early, late heapGauge
			start, _ := hugeLog(filler.piece, 1)
			rest, _ := hugeLog(filler.piece, 4)
			failures, err := Explain(io.MultiReader(start(), &early, rest(), &late), 0, nil)
			if d := failures[0]; err != nil || d.Cause != results.CompileError {
				t.Errorf("got %s (%s), %v; want the compile error", d.Cause, d.Evidence, err)
			}
			if late.bytes > early.bytes+2<<20 || late.bytes > 32<<20 {
				t.Errorf("%d bytes were live after 1 MB of log and %d after 5 MB", early.bytes, late.bytes)
			}
		})
	}
}
