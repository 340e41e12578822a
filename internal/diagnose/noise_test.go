package diagnose

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// TestMain fixes rapid's seed, so that a run repeats. -rapid.seed=0 picks a new one.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func ownLogs(t testing.TB) []sample {
	t.Helper()
	samples := slices.Concat(written(t), recordedLogs(t))
	slices.SortFunc(samples, func(a, b sample) int { return strings.Compare(a.name, b.name) })
	return samples
}

var (
	stamps = []string{
		"", "2026-03-01T10:20:30.1234567Z ", "[2026-03-01T10:20:30.123Z] ", "10:20:30 ", "[10:20:30] ", "Mar  1 10:20:30 ",
		"#12 104.9 ", "build\tRun make\t2026-03-01T10:20:30.1234567Z ", "17  : [1.2s] | ",
	}
	colours = []string{"\x1b[0m", "\x1b[1;31m", "\x1b[38;5;208m", "\x1b[K", "\x1b(B", "\x1b]8;;file:///a\x1b\\"}
	folders = []string{"/src/", "/home/runner/work/app/app/", "/tmp/out-of-memory/ssl_error/", "/büro/v1.2+git/"}
	// A parallel build may put these between any two lines.
	warnings = []string{
		"src/net.hip:3:5: warning: unused variable 'connection_refused' [-Wunused-variable]\n    3 | puts(\"Segmentation fault\");\n      |      ^",
		"src/io.hip:9:1: warning: 'No space left on device' is caf\xe9 \xff\xfe [-W#warnings]",
		"clang++: warning: argument unused during compilation: '--hip-link'",
		"2 warnings generated when compiling for gfx90a.",
	}
	preludes = []string{
		"",
		"WARNING: Retrying (Retry(total=4, connect=None)) after connection broken by 'SSLError(1)': /simple/six/\nSuccessfully installed six-1.16.0",
		strings.Repeat("-I/opt/rocm/include ", 900),
	}
	underDiagnosticLine = regexp.MustCompile(` \| |\d: note: `)
	addresses           = regexp.MustCompile(`0x[0-9a-f]{8,}`)
	targets             = regexp.MustCompile(`gfx(?:90a|1030|1031|1100|1250)\b`)
)

// withNoise is the same failure as another machine and CI system would show it.
func withNoise(t *rapid.T, log string) string {
	log = strings.ReplaceAll(log, "/src/", rapid.SampledFrom(folders).Draw(t, "folder"))
	log = targets.ReplaceAllString(log, rapid.SampledFrom([]string{"gfx908", "gfx1151"}).Draw(t, "target"))
	log = addresses.ReplaceAllString(log, fmt.Sprintf("%#x", rapid.Uint64Min(1<<32).Draw(t, "address")))
	lines := strings.Split(log, "\n")
	for _, warning := range rapid.SliceOfN(rapid.SampledFrom(warnings), 0, 6).Draw(t, "warnings") {
		// A diagnostic and its source line are written at once.
		if at := rapid.IntRange(0, len(lines)).Draw(t, "place"); at == len(lines) || !underDiagnosticLine.MatchString(lines[at]) {
			lines = slices.Insert(lines, at, warning)
		}
	}
	log = rapid.SampledFrom(preludes).Draw(t, "prelude") + "\n" + strings.Join(lines, "\n")

	stamp := rapid.SampledFrom(stamps).Draw(t, "stamp")
	ending := rapid.SampledFrom([]string{"\n", "\r\n", " \r\r\n"}).Draw(t, "ending")
	var noisy strings.Builder
	for line := range strings.Lines(log) {
		line = strings.TrimSuffix(line, "\n")
		at := rapid.IntRange(0, len(line)).Draw(t, "at")
		if strings.Contains(line, "\x1b") {
			at = 0 // not inside another sequence
		}
		noisy.WriteString(stamp + line[:at] + rapid.SampledFrom(colours).Draw(t, "colour") + line[at:] + ending)
	}
	return noisy.String()
}

func checkNoise(t *testing.T, samples []sample) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		s := samples[rapid.IntRange(0, len(samples)-1).Draw(t, "sample")]
		want, got := first(s.log, options{}), first(withNoise(t, s.log), options{})
		if got.Cause != want.Cause || got.Signature != want.Signature {
			t.Fatalf("%s: got %s %q, want %s %q", s.name, got.Cause, got.Signature, want.Cause, want.Signature)
		}
	})
}

func TestNoiseChangesNeitherCauseNorSignature(t *testing.T) {
	t.Run("own logs", func(t *testing.T) { checkNoise(t, ownLogs(t)) })
	t.Run("labelled logs", func(t *testing.T) { checkNoise(t, publicLogs(t)) })
}

func TestAnyBytesGivePrintableText(t *testing.T) {
	var pieces []string
	for _, s := range ownLogs(t) {
		pieces = append(pieces, strings.SplitAfter(s.log, "\n")...)
	}
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(colours), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	rapid.Check(t, func(t *rapid.T) {
		d := first(strings.Join(rapid.SliceOf(piece).Draw(t, "log"), ""), options{})
		text := d.Evidence + d.Signature + d.Excerpt
		if d.Signature == "" || !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r\x00") {
			t.Fatalf("got %+v", d)
		}
	})
}

func TestTheLogMayArriveInAnyForm(t *testing.T) {
	const message = "src/é.hip:3:1: error: expected expression"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("make\r\n" + message + "\r\n")
	logs := map[string]string{
		"UTF-16":         utf16,
		"UTF-8 with BOM": "\uFEFFmake\n" + message,
		"progress meter": "make\n 10%\r 50%\r" + message,
	}
	for length := maxPiece - len(message); length <= maxPiece; length += 7 {
		logs[fmt.Sprint("after ", length, " bytes")] = "make\n" + strings.Repeat("x", length) + " " + message
	}
	for name, log := range logs {
		failures, err := Explain(iotest.OneByteReader(strings.NewReader(log)), 0, nil)
		if d := failures[0]; err != nil || d.Cause != results.CompileError || d.Line != 2 || !strings.HasPrefix(d.Signature, "é.hip: e") {
			t.Errorf("%s: got %s %q on line %d, %v", name, d.Cause, d.Signature, d.Line, err)
		}
	}
}

func TestAFloodHidesNoOtherFailure(t *testing.T) {
	flood := strings.Repeat("[ 50%] Building HIP object k.hip.o\nk.hip:1:1: error: expected expression\n", 1000)
	d := first(flood+"LLVM ERROR: Broken function found\n"+flood, options{})
	if d.Cause != results.CompilerCrash || d.Line != 2001 {
		t.Errorf("got %s on line %d, want the crash", d.Cause, d.Line)
	}
}
