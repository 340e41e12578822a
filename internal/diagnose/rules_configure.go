package diagnose

import "github.com/gfxmatrix/gfxmatrix/matrix/results"

var configureRules = []rule{
	{
		cause: results.ConfigureError, role: heading,
		why:      "CMake stops; the message below may hold a better cause",
		patterns: []string{`CMake Error(?: at | in |:| \(dev\) )`},
		unless:   `\.o\.(?:\w+\.)?cmake:\d`, // FindHIP's and FindCUDA's wrapper around a compiler
	},
	{
		cause: results.ConfigureError,
		why:   "a configure script or a build tool cannot set the build up",
		patterns: []string{
			`configure: error: |^ERROR: (?:Dependency|Program|Unknown compiler|Neither directory)|Project ERROR: `,
			`No rule to make target|No targets specified and no makefile|:\d+: \*\*\* .*Stop\.|ninja: (?:error|fatal): `,
			`^Error: (?:could not load cache|\S+ is not a directory)|Auto-Configuration Error|ERROR: .*no such (?:package|target)|Cuda Configuration Error|ROCm Configuration Error`,
			`error: (?:cannot find (?:HIP runtime|CUDA installation)|cannot determine \w+ (?:GPU )?architecture|invalid linker name|cannot execute )|error trying to exec`,
		},
	},
	{
		cause: results.ConfigureError,
		why:   "a package manager cannot find or reconcile what was asked for",
		patterns: []string{
			`Could not find a version that satisfies|No matching distribution found|ResolutionImpossible|requires a different Python|is not a supported wheel|externally-managed-environment`,
			`Unable to locate package|has no installation candidate|have unmet dependencies|held broken packages|does not have a Release file|E: Version '.*' for '.*' was not found|E: The repository .* is not signed`,
			`No match for argument|Unable to find a match|nothing provides |unable to select packages|error: target not found`,
			`UnsatisfiableError|Could not solve for environment|No solution found when resolving|version solving failed|code ERESOLVE`,
			`failed to select a version for|no matching package named|Could not (?:resolve dependencies|find artifact)|Missing prebuilt package|ERROR: .*Invalid configuration`,
			`(?i)concretization failed|failed to concretize|requires (?:rustc|go >=) `,
			`DO NOT MATCH THE HASHES|(?i:checksum (?:mismatch|failed|did NOT match)|hash mismatch)|does not match expected value`,
		},
	},
	{
		cause: results.ConfigureError, role: symptom,
		why: "a tool, module or library is not there; scripts often go on after this",
		patterns: []string{
			`: command not found|sh: (?:line )?\d+: .*: not found|Command not found|executable file not found|bad interpreter|exec format error`,
			`make(?:\[\d+\])?: \S+: (?:No such file or directory|Permission denied)|(?:line \d+|sh|env): .*: (?:No such file or directory|Permission denied)`,
			`ModuleNotFoundError: |ImportError: |error while loading shared libraries|version .GLIBC\w*_[\d.]+' not found|Can't locate \S+ in @INC|Can't exec "`,
			`was not found in the pkg-config search path|No package '\S+' found|Configuring incomplete, errors occurred`,
			`(?:ROCM|HIP|CUDA)_(?:HOME|PATH)\b.*(?:not set|not found|not defined)|detected dubious ownership|fatal: not a git repository`,
			`(?i)(?:error|fatal)\b.*\b(?:could not find|couldn't find|cannot find|can't find|unable to find|is required|must be installed|is not installed|was not found)\b`,
			`FileNotFoundError: `,
		},
		unless: warningLine,
	},
}

var lastResortRules = []rule{
	{
		cause: results.Timeout,
		why:   "a CI system ended the job",
		patterns: []string{
			`has exceeded the maximum execution time|execution took longer than \S+ seconds|Too long with no output|Build timed out \(after`,
			`The action .*has timed out|No output has been received in the last|exceeded the maximum time limit for jobs`,
		},
	},
	{
		cause: results.TestFailure, role: symptom,
		why: "a program's own check of its results failed",
		patterns: []string{
			`(?:^|[ :\[])FAIL(?:ED)?[\]!.]*$|^\[FAIL(?:ED)?\]|^FAILED!|^FAIL\s`,
			`(?i)\b(?:tests?|validation|verification|comparison)(?: has| have)? failed\b|\bresults? (?:mismatch|do not match)`,
			`AssertionError: .*(?:not (?:equal|close)|!=)|Mismatched elements: |\*\*\* \[(?:\S+ )?(?:test|check)\] Error`,
		},
		unless: `(?i)signature|checksum|GPG|key|^-- |^checking |^BUILD |^CONFIGURE |\.\.\. ?failed$`,
	},
}
