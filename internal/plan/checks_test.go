package plan

import (
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestChecksAndOldestRuntime(t *testing.T) {
	p := mustLoad(t, makeProject(t, "checks: {wave-width: FAIL, empty-kernel: off}\noldest-runtime: 6.10"), Selection{})
	expect(t, "checks", p.Checks, results.Severities{results.WaveWidth: results.SeverityFail, results.EmptyKernel: results.SeverityOff})
	expect(t, "oldest-runtime", p.OldestRuntime, "6.10")

	for config, want := range map[string]string{
		"checks: {wave-with: fail}":  `did you mean "wave-width"`,
		"checks: {xnack: error}":     "the check xnack is one of fail, warn, off",
		"checks: {xnack: }":          "the check xnack needs a value",
		"checks: [xnack]":            "keys with values",
		"oldest-runtime: latest":     "oldest-runtime is one ROCm release",
		"oldest-runtime: '>=5.7'":    "oldest-runtime is one ROCm release",
		"oldest-runtime: [5.7, 6.0]": "one value",
	} {
		_, err := Load(makeProject(t, config), "", Selection{})
		expectError(t, err, "gfxmatrix.yaml:1", want)
	}
}
