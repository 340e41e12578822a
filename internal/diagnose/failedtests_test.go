package diagnose

import (
	"slices"
	"testing"
)

func TestEachFailedTestIsAFailure(t *testing.T) {
	for log, want := range map[string][]string{
		"1/2 Test #1: a ....***Failed    0.01 sec\n2/2 Test #2: b ....***Failed    0.52 sec\nThe following tests FAILED:\n\t  1 - a (Failed)\n": {"b ***Failed"},
		"[  FAILED  ] Sum.Small (0 ms)\n[  FAILED  ] Sum.Large (3 ms)\n[  FAILED  ] Sum.Small\n[  FAILED  ] Sum.Large\n":                        {"[ FAILED ] Sum.Large"},
		"t.py::test_a FAILED [ 50%]\nFAILED t.py::test_a - assert 1 == 2\n":                                                                     nil,
		"Memory access fault by GPU node-1 (Agent handle: 0x1) on address 0x2.\n1/1 Test #1: a ....***Failed    0.01 sec\n":                     {"a ***Failed"},
	} {
		var got []string
		for _, other := range Text(log, Options{Step: Test}).Others {
			got = append(got, other.Signature)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the others are %q, want %q", log, got, want)
		}
	}
}
