package diagnose

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

type causeCase struct {
	log  string
	want results.Cause
}

func checkCauses(t *testing.T, o options, cases []causeCase) {
	t.Helper()
	for _, c := range cases {
		if d := first(c.log, o); d.Cause != c.want {
			t.Errorf("%s\ngot %s (%s), want %s", c.log, d.Cause, d.Evidence, c.want)
		}
	}
}

func TestToolchainStepBlamesOnlyTheInfrastructure(t *testing.T) {
	for _, s := range written(t) {
		if s.cause == results.TestFailure || strings.Contains(s.name, "before the disk fills") {
			continue // no test runs in this step
		}
		want := results.Toolchain
		if s.cause.Status() == results.Error || s.cause == results.Timeout {
			want = s.cause
		}
		checkCauses(t, options{step: Toolchain}, []causeCase{{s.log, want}})
	}
}

func TestEngineErrors(t *testing.T) {
	const pull = `failed to resolve image "images.example.org/hip:6" (platform: "linux/amd64"): failed to resolve source metadata for images.example.org/hip:6: `
	const head = pull + `failed to do request: Head "https://images.example.org/v2/hip/manifests/6": `
	const status = pull + `unexpected status from HEAD request to https://images.example.org/v2/hip/manifests/6: `
	checkCauses(t, options{step: Toolchain}, []causeCase{
		{head + "dial tcp 192.0.2.7:443: connect: connection refused", results.Network},
		{head + "dial tcp: lookup images.example.org on 192.0.2.1:53: no such host", results.Network},
		{head + "net/http: TLS handshake timeout", results.Network},
		{head + "read tcp 192.0.2.2:4242->192.0.2.7:443: read: connection reset by peer", results.Network},
		{head + "context deadline exceeded", results.Network},
		{head + "EOF", results.Network},
		{status + "503 Service Unavailable", results.Network},
		{status + "429 Too Many Requests", results.Network},
		{"failed to copy: httpReadSeeker: failed open: unexpected status code https://images.example.org/v2/hip/blobs/sha256:1a2b: 500", results.Network},
		{"failed to compute cache key: short read: expected 104857600 bytes but got 512: unexpected EOF", results.Network},
		{"failed to copy: stream error: stream ID 5; INTERNAL_ERROR; received from peer", results.Network},
		{`Post "http://dagger/query": unexpected EOF`, results.Network},
		{"rpc error: code = Unavailable desc = error reading from server: EOF", results.Network},
		{status + "401 Unauthorized", results.Toolchain},
		{status + "403 Forbidden", results.Toolchain},
		{pull + "images.example.org/hip:6: not found", results.Toolchain},
		{pull + "pull access denied, repository does not exist or may require authorization", results.Toolchain},
		{pull + "no match for platform in manifest: not found", results.Toolchain},
		{head + "http: server gave HTTP response to HTTPS client", results.Toolchain},
		{"start engine: dial unix /run/dagger/engine.sock: connect: connection refused", results.Toolchain},
		{`exec: "bash": executable file not found in $PATH`, results.Toolchain},
		{"failed to extract layer sha256:1a2b: write /var/lib/dagger/a: no space left on device", results.DiskFull},
		{`process "bash step.sh" did not complete successfully: exit code: 137`, results.OutOfMemory},
	})
}

func TestTestStep(t *testing.T) {
	for _, s := range written(t) {
		switch s.cause {
		case results.OutOfMemory:
		case results.RuntimeCrash, results.CompilerCrash, results.DiskFull:
			checkCauses(t, options{step: Test}, []causeCase{{s.log, s.cause}})
		default:
			if d := first(s.log, options{step: Test}); d.Cause != results.TestFailure && d.Cause != results.RuntimeCrash {
				t.Errorf("%s: got %s", s.name, d.Cause)
			}
		}
	}
	checkCauses(t, options{step: Test}, []causeCase{
		{"", results.TestFailure},
		{"hipMalloc: out of memory", results.TestFailure},
		{"terminate called after throwing an instance of 'std::bad_alloc'\nAborted (core dumped)", results.RuntimeCrash},
		{"bash: line 1:  4242 Killed                  ./app", results.OutOfMemory},
	})
}

func TestExitStatus(t *testing.T) {
	for status, want := range map[int]results.Cause{1: results.Unknown, 137: results.OutOfMemory, 139: results.RuntimeCrash} {
		checkCauses(t, options{exitCode: status}, []causeCase{{"", want}, {"Generating tables", want}})
	}
	checkCauses(t, options{exitCode: 139}, []causeCase{{"+ hipcc -c k.hip", results.CompilerCrash}, {"+ ./build.sh", results.RuntimeCrash}})
	checkCauses(t, options{exitCode: 70}, []causeCase{{"fatal error: error in backend: unsupported libcall legalization", results.CompilerCrash}})
}

func TestOwnRules(t *testing.T) {
	rules := []config.LogRule{
		{Pattern: regexp.MustCompile(`^licence server \w+ is busy$`), Cause: results.Network, Reason: "it frees up in a minute"},
		{Pattern: regexp.MustCompile(`(?i)ÉCHEC du g.n.rateur`), Cause: results.ConfigureError, Reason: ""},
		{Pattern: regexp.MustCompile(`^  indented`), Cause: results.LinkError, Reason: ""},
	}
	for _, step := range []Step{Build, Test, Toolchain} {
		checkCauses(t, options{step: step, rules: rules}, []causeCase{
			{"a.hip:1:1: error: no licence\n10:20:30 \x1b[31mlicence server lm1 is busy\x1b[0m \r\n", results.Network},
			{"échec du générateur\nlicence server lm1 is busy", results.ConfigureError},
			{"  indented", results.LinkError},
		})
	}
	checkCauses(t, options{rules: rules}, []causeCase{{"a.hip:1:1: error: the licence server lm1 is busy", results.CompileError}})
	if d := first("licence server lm1 is busy", options{rules: rules}); d.Hint != rules[0].Reason {
		t.Errorf("got %+v, want the rule's reason", d)
	}
}

func TestReadErrorIsReturned(t *testing.T) {
	broken := errors.New("broken")
	if _, err := Explain(io.MultiReader(strings.NewReader("some text\n"), iotest.ErrReader(broken)), 0, nil); !errors.Is(err, broken) {
		t.Errorf("got %v, want the reader's error", err)
	}
}
