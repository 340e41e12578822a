package diagnose

import "github.com/gfxmatrix/gfxmatrix/matrix/results"

var configureRules = []rule{
	{
		cause:    results.ConfigureError,
		why:      "CMake refuses a build folder that was configured in another place",
		hint:     "A build folder came with the source. Leave it out with .gitignore or `ignore`.",
		patterns: []string{`CMake Error: The current CMakeCache\.txt directory`},
	},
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
			`unknown HIP_PLATFORM|HIP_PATH .*does not exist|Unable to (?:locate|find) (?:HIP|ROCm|hipcc)|Device not supported - Defaulting.*Error|No CMAKE_\w+_COMPILER could be found|configure(?:\.sh)?: (?:failed|ERROR)|UNABLE to CONFIGURE|autoreconf: .*failed`,
			`ERROR: Config value \S+ is not defined| requires Bazel \d|^ERROR: Unknown options?: `,
			`(?i)Dockerfile parse error|failed to read dockerfile|^(?:COPY|ADD) failed: `,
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
			`^dpkg: (?:error|dependency problems)|E: (?:Sub-process|Could not get lock|Unmet dependencies|Malformed|Conflicting values|Type .* is not known)|Release file for \S+ is (?:not valid yet|expired)|conflicting dependencies$|Invalid requirement: |Could not open requirements file|does not appear to be a Python project|is not installable\.|EnvironmentNameNotFound|CondaToSNonInteractiveError|CondaValueError`,
			`DO NOT MATCH THE HASHES|(?i:(?:checksum|hash|md5|sha\d+)(?: ?sums?)? ?(?:mismatch|did not match|does not match)|checksum failed)|does not match expected value`,
			`DistributionNotFound: |VersionConflict: |Cannot uninstall \S+ .*distutils|error: invalid command '|setuptools-scm was unable to detect`,
			`doesn't have a source distribution or wheel|No interpreter found for|[lL]ock ?file .*needs to be updated|failed to (?:parse|load) manifest`,
			`code E(?:BADENGINE|BADPLATFORM|USAGE)\b|can only install packages when|updates to go\.mod needed|missing go\.sum entry`,
			`^E: Repository .* changed its|GPG check FAILED|none of the providers can be installed|^Error: Nothing to do`,
			`No compilers? (?:for|with) |did not pass the validity check`,
		},
	},
	{
		cause: results.ConfigureError, role: symptom,
		why: "a tool, module or library is not there; scripts often go on after this",
		patterns: []string{
			`: command not found|sh: (?:line )?\d+: .*: not found|Command not found|executable file not found|bad interpreter|exec format error`,
			`make(?:\[\d+\])?: \S+: (?:No such file or directory|Permission denied)|(?:line \d+|sh|env): .*: (?:No such file or directory|Permission denied)`,
			`ModuleNotFoundError: |ImportError: |error while loading shared libraries|version .GLIBC\w*_[\d.]+' not found|Can't locate \S+ in @INC|Can't exec "`,
			`was not found in the pkg-config search path|No package '\S+' found|Configuring incomplete, errors occurred|CMake Generate step failed|^Could not find a package configuration file`,
			`(?:ROCM|HIP|CUDA)_(?:HOME|PATH)\b.*(?:not set|not found|not defined)|detected dubious ownership|fatal: not a git repository`,
			`(?i)(?:error|fatal)\b.*\b(?:could not find|couldn't find|cannot find|can't find|unable to find|is required|must be installed|is not installed|not found|too old|or (?:higher|newer|later))\b`,
			`FileNotFoundError: `,
			`error loading package |Analysis of target \S+ failed|Could not resolve all dependencies|An error occurred during the fetch of repository|failed to run custom build command|^(?:GNUm|M|m)akefile\S*:\d+: \S+: No such file|Can't open perl script`,
			`(?:Error|Exception): .*(?:environment is invalid|Unknown runtime environment)|^Please (?:set|specify|make sure \S+ is installed)\b`,
			`cannot run \w+: No such file|PermissionError: |(?:RuntimeError|OSError|EnvironmentError|ValueError|AssertionError|Exception): .*(?i:not found|not set|not installed|requires?\b|(?:could not|cannot|unable to|failed to) (?:find|locate|detect)|version .*mismatch)`,
			`^(?:\*\*\* )?(?:Please install|You need to (?:install|set)|\S+ (?i:compiler )?not found\b)|(?i:failed to (?:download|fetch|clone|install|apply patch))\b|Error downloading|All fetchers failed|not in gzip format|does not look like a tar archive|syntax error near unexpected token|: unbound variable`,
			`(?:[eE]rror|ERROR|Error in \w+): .*(?:No such file or directory|does not exist|Permission denied|Read-only file system)|^No such file or directory \(os error|^(?:cp|mv|cd|cat|ln|mkdir|chmod|install|sed|tar|patch): .*(?:No such file or directory|Permission denied)`,
			`fatal: (?:Could not read from remote repository|clone of |destination path|No url found for submodule)|Failed to clone '.*aborting|error: (?:pathspec '|patch failed: )|Hunk #\d+ FAILED`,
			`(?:Getting requirements to build \w+|Preparing (?:\w+ )?metadata \S+|setup\.py egg_info|install (?:build|backend) dependencies) did not run successfully|metadata-generation-failed|setup\.py egg_info" failed`,
		},
		unless: warningLine,
	},
}

// failedTrial is what becomes of an error in a program that CMake built to check the compiler.
var failedTrial = rule{
	cause: results.ConfigureError,
	hint:  "The compiler failed CMake's check, before any source of the project. Check its flags and what it needs.",
}

var lastResortRules = []rule{
	{
		cause: results.Timeout,
		why:   "a CI system ended the job",
		patterns: []string{
			`has exceeded the maximum execution time|execution took longer than \S+ seconds|Too long with no output|Build timed out \(after`,
			`The action .*has timed out|No output has been received in the last|exceeded the maximum time limit for jobs`,
			`CANCELLED AT \S+ DUE TO TIME LIMIT|Cancelling nested steps due to timeout`,
		},
	},
	{
		cause: results.TestFailure, role: symptom,
		why: "a program's own check of its results failed",
		patterns: []string{
			`(?:^|[ :\[(])FAIL(?:ED|URE)?[\])!.]*$|^\[FAIL(?:ED)?\]|^FAILED!|^FAIL\s`,
			`(?i)\b(?:tests?|validation|verification|comparison)(?: has| have)? failed\b|\bresults? (?:mismatch|do not match|(?:is |are )?(?:incorrect|wrong))|\b(?:incorrect|wrong) results?\b|\bmismatch at\b`,
			`AssertionError: .*(?:not (?:equal|close)|!=)|Mismatched elements: |\*\*\* \[(?:\S+ )?(?:test|check)\] Error`,
			`^FAILED: (?:\d+ errors|\S+:\d+: )|(?i:\bresults? differ|\bwrong values\b)|Error: \S*test\S* (?:\S+ )?failed!`,
			`(?:HIP|CUDA|ROCm|GPU) (?:API |runtime )?(?:[eE]rror|failure)[: ]|\bhipError(?:Invalid\w+|NoDevice)\b|^AssertionError\b|Not equal to tolerance`,
		},
		unless: `(?i)signature|checksum|GPG|key|^-- |^checking |^BUILD |^CONFIGURE |\.\.\. ?failed$`,
	},
}
