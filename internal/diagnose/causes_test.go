package diagnose

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// written reads testdata/written: an archive of logs for each cause, with » before the evidence.
func written(t testing.TB) []sample {
	t.Helper()
	var samples []sample
	for _, cause := range results.Causes() {
		if slices.Contains([]results.Cause{results.WrongTarget, results.Toolchain, results.LaunchError, results.OverBudget}, cause) {
			continue // no build log has these
		}
		archive := txtar.Parse([]byte(read(t, filepath.Join("testdata", "written", string(cause)+".txtar"))))
		for _, file := range archive.Files {
			before, after, _ := strings.Cut(string(file.Data), "»")
			samples = append(samples, sample{
				name: string(cause) + "/" + file.Name, log: before + after, cause: cause,
				line: strings.Count(before, "\n") + 1,
			})
		}
	}
	return samples
}

func TestCauses(t *testing.T) {
	for _, s := range written(t) {
		t.Run(s.name, func(t *testing.T) {
			d := first(s.log, options{})
			if d.Cause != s.cause || d.Line != s.line {
				t.Fatalf("got %s on line %d (%s), want %s on line %d", d.Cause, d.Line, d.Evidence, s.cause, s.line)
			}
			if want := strings.Join(strings.SplitAfter(s.log, "\n")[:s.line-1], ""); d.Offset != int64(len(want)) {
				t.Errorf("offset is %d, want %d", d.Offset, len(want))
			}
			if d.Signature == "" || d.Excerpt == "" {
				t.Errorf("a signature or excerpt is missing: %+v", d)
			}
		})
	}
}

func TestKindsOfFailure(t *testing.T) {
	for _, file := range txtar.Parse([]byte(read(t, filepath.Join("testdata", "kinds.txtar")))).Files {
		var cases []causeCase
		for line := range strings.Lines(string(file.Data)) {
			cases = append(cases, causeCase{strings.ReplaceAll(line, "¶", "\n"), results.Cause(file.Name)})
		}
		t.Run(file.Name, func(t *testing.T) { checkCauses(t, options{}, cases) })
	}
}

func TestCertificateFailuresNameCACerts(t *testing.T) {
	for _, log := range []string{
		"curl: (60) SSL certificate problem: unable to get local issuer certificate",
		"ERROR: cannot verify files.example.org's certificate, issued by 'CN=Proxy':\n  Self-signed certificate encountered.",
		"fatal: unable to access 'https://git.example.org/a/': server certificate verification failed. CAfile: none CRLfile: none",
		"WARNING: Retrying (Retry(total=0)) after connection broken by 'SSLError(SSLCertVerificationError(1))': /simple/a/\nERROR: No matching distribution found for a",
		"W: Failed to fetch https://apt.example.org/InRelease  Certificate verification failed: The certificate is NOT trusted.\nE: Unable to locate package a",
		"CMake Error at a.cmake:1 (message):\n  status_string: \"SSL peer certificate or SSH remote key\n  was not OK\"",
		`Head "https://images.example.org/v2/": tls: failed to verify certificate: x509: certificate signed by unknown authority`,
	} {
		for _, step := range []Step{Build, Toolchain} {
			if d := first(log, options{step: step}); d.Cause != results.Network || !strings.Contains(d.Hint, "`ca-certs`") {
				t.Errorf("%s\ngot %s: %s", log, d.Cause, d.Hint)
			}
		}
	}
}
