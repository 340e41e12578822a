package diagnose

import "github.com/gfxmatrix/gfxmatrix/matrix/results"

var testRules = []rule{
	{
		cause: results.TestFailure,
		why:   "a test runner names a test that failed",
		patterns: []string{
			`\[  FAILED  \] [A-Za-z_]`,
			`Test +#\d+: .*\*\*\*(?:Failed|Timeout|Not Run)|\d - \S+ \((?:Failed|Timeout|Not Run)\)`,
			`\.py::.* FAILED\b|^FAILED (?:\[[\d.]+s\] )?\S+(?:::|\.py)|^ERROR \S+\.py::`,
			`^(?:FAIL|ERROR): \w+ \([\w.]+\)|^(?:--- )?FAIL: \S| \.\.\. (?:FAIL|FAILED|ERROR)$|^not ok \d+`,
			`\*\*\*\* TEST '.*' FAILED|^FAILED \S+ - \w|^_+ ERROR (?:collecting|at setup of) |^Test '?\S+'? (?:failed|FAILED)|thread '\S*test\S*' panicked|^\[ +FAILED +\] [A-Za-z_1-9]`,
			`^\d+/\d+ .* (?:FAIL|TIMEOUT) +[\d.]+s|\w +FAILED in [\d.]+s|<<< (?:FAILURE|ERROR)!`,
			`^//\S+ +TIMEOUT in |^TIMEOUT: \S+ :: `,
		},
	},
	{
		cause: results.TestFailure, role: notice,
		why: "a test's check failed, often in the form of a compiler's diagnostic",
		patterns: []string{
			`:\d+: (?:Failure|FAILED:)$`,
			`error: (?:in "[^"]*": |Value of: |Expected(?: equality|: )|[A-Z][\w-]*: (?:expected string not found|excluded string found))`,
			`ERROR: (?:CHECK|REQUIRE)\w*\(|^E +(?:assert |AssertionError)`,
		},
	},
	{
		cause: results.TestFailure, role: notice,
		why: "a test runner's total",
		patterns: []string{
			`\[  FAILED  \] [1-9]|\d FAILED TESTS?|The following tests FAILED|Errors while running CTest|, [1-9]\d* tests failed out of`,
			`^===+ .*\b[1-9]\d* failed\b|^[1-9]\d* failed\b.* in [\d.]+ ?s|= FAILURES =|^FAILED \((?:failures|errors)=|test result: FAILED`,
			`(?:test cases|assertions|Tests|Test Suites): .*\b[1-9]\d* failed|^Failed Tests \(\d|^# FAIL: +[1-9]|There (?:are|were) (?:test failures|failing tests)`,
			`\*\*\* [1-9]\d* failures? (?:is |are )?detected|^Fail: +[1-9]|^ *Failed *: +[1-9]|^\[doctest\] Status: FAILURE|tests?, [1-9]\d* (?:fails?|failures?)\b|[1-9]\d* (?:of \d+ )?tests? failed`,
			`^=+ .*\b[1-9]\d* errors? in [\d.]+ ?s|^[1-9]\d* failing$|examples?, [1-9]\d* failures?|Some tests did not pass|Unexpected Failures *: +[1-9]|[1-9]\d* fails? (?:locally|remotely)`,
		},
	},
}
