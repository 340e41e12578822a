package diagnose

import "github.com/gfxmatrix/gfxmatrix/matrix/results"

const linkerName = `(?:^|[/ :(-])(?:ld|lld|mold|ld64|lld-link|nvlink|llvm-link)(?:\.\w+)?(?:-\d+)?`

// ownWords comes before every other rule, since its message can be anything.
var ownWords = rule{
	cause:    results.CompileError,
	why:      "the source stops the build with a message of its own",
	patterns: []string{`\d: (?:fatal )?error: (?:"|#error|static.assert)`},
	unless:   `(?i)unsupported (?:gpu|arch)`,
}

var sourceRules = []rule{
	{
		cause: results.CompileError, role: symptom,
		why:      "the assembler chokes on half a file when the compiler that feeds it is killed",
		patterns: []string{`\{standard input\}:(?:\d+:)? (?:Error|Fatal error): `},
	},
	{
		cause: results.ConfigureError,
		why:   "a build system's own files are wrong, in words that resemble a compiler's",
		patterns: []string{
			`meson\.build:\d+:\d+: ERROR: `,
			`(?:configure\.(?:ac|in)|Makefile\.am|\.m4):\d+: error: `,
		},
	},
	{
		cause: results.LinkError, role: symptom,
		why: "the driver only says that the linker failed",
		patterns: []string{
			`(?:linker(?: \(via gcc\))?|amdgcn-link|lld|nvlink) command failed|ld returned \d+ exit status|lto-wrapper failed`,
			`error: linking with .* failed|Creating the executable from LLVM IRs failed|lto-wrapper: fatal error|: Linking (?:of rule )?\S+ failed`,
		},
	},
	{
		cause: results.LinkError,
		why:   "the linker cannot put the objects together",
		patterns: []string{
			`undefined reference to |multiple definition of |relocation truncated to fit`,
			`error: (?:undefined (?:hidden |protected )?|duplicate )symbol|Undefined symbols for architecture|^duplicate symbol |: symbol lookup error: `,
			`(?:cannot find|unable to find library|library not found for) -l\S`,
			`can not be used when making a (?:shared|PIE) object|DSO missing from command line|error adding symbols`,
			`(?:lld|ld\.lld|ld\.gold|ld\.bfd|/ld|mold|lld-link)(?:-\d+)?(?:\.exe)?: (?:error|fatal): `,
			linkerName + `: (?:cannot (?:find|open)|final link failed|unrecognized option|unknown option|symbol\(s\) not found|library '|failed to|read-only segment)`,
			`error LNK\d+|nvlink (?:error|fatal) +:|[lL]inking (?:globals named|module flags)|error: cannot link module|(?:clang-linker-wrapper|llvm-link)(?:-\d+)?: error: `,
			`file not recognized: |is referenced by DSO|defined in discarded section|will not fit in region`,
			`modpost: "\w+" \S+ undefined|unrecognized relocation|overlaps section|bytecode stream .*generated with`,
			`error: no such file or directory: '\S+\.(?:so|a|lib)[.\d]*'`,
			`(?:file in wrong format|unresolvable \w+ relocation|version node not found|is incompatible with \S+ output|archive has no index|hidden symbol .* isn't defined|dangerous relocation|Undefined reference to ')`,
			`未定义的引用|[nN]icht definierter Verweis auf|référence indéfinie vers`,
		},
		unless: `(?i)\bwarning: `,
	},
	{
		cause: results.CompileError,
		why:   "a compiler's diagnostic, with the place in the source",
		patterns: []string{
			`[\w>+]:\d+(?::\d+)?: (?:fatal )?error: `,
			`\.(?:[sS]|asm|[fF]\d*):\d+(?::\d+)?: (?:Fatal )?Error: `,
			`\(\d+(?:,\d+)?\) ?: (?:fatal |catastrophic )?error(?: #?[A-Z]*\d+(?:-D)?)?: `,
			`error: \S+:\d+:\d+: `,
			`^loc\(.*\): error: |\d: sorry, unimplemented: |^error: cannot find (?:macro|attribute|derive macro) `,
			`\d: (?:schwerwiegender Fehler|Fehler|erreur(?: fatale)?|错误|致命错误|エラー|ошибка) ?[:：]`,
			`fatal error: (?:'[^']+' file not found|\S+: No such file)`,
			`^error\[E\d+\]: |\.go:\d+:\d+: (?:undefined|cannot|syntax error)|\.java:\[\d+,\d+\] |\.pyx:\d+:\d+: `,
			`ptxas (?:.*; )?(?:error|fatal) +:|\bCompilationError: |error TS\d+: `,
		},
		unless: `\d\d:\d\d:\d\d: (?:fatal )?error|\.py:\d+: error|(?:\d+\.){3}\d+:\d+: error|://\S+:\d+: error`,
	},
	{
		cause: results.CompileError,
		why:   "a compiler's diagnostic about a flag, or from a stage that has no source position",
		patterns: []string{
			`(?:^|[/ ])(?:clang|clang\+\+|amdclang\+*|gcc|g\+\+|cc|c\+\+|cc1|cc1plus|gfortran|f951|flang(?:-new)?|hipcc|icp?x)(?:-\d+)?(?:\.exe)?: (?:fatal )?error: `,
			`(?:<command[ -]line>|<built-in>|<inline asm>): (?:fatal )?error: |nvcc fatal +:`,
			`error: (?:cannot compile |invalid (?:operand|instruction)|instruction not supported|unsupported (?:call|indirect call|dynamic alloca|initializer)|failed to legalize|inline assembly requires)`,
			`too many errors emitted|undeclared inclusion\(s\) in rule|^error: (?:unknown argument|invalid value|unable to open output|option '.*' cannot be specified)`,
			`clang-offload-\w+(?:-\d+)?: error: |\b(?:llc|opt|llvm-mc|llvm-as)(?:-\d+)?: (?:\S+: )?error: |^error: (?:invalid argument '-|unknown (?:warning option|register name)|unable to (?:load plugin|handle compilation)|Invalid record|Opaque pointers|Unknown attribute kind|couldn't allocate (?:in|out)put reg)`,
			`^error: .*(?:\[-Werror|\(Producer: )|^Error: (?:no such instruction|unknown pseudo-op|operand)|^(?:F90|NVC\+\+|PGC)-[SF]-\d{4}|ftn-\d+ \w+: ERROR`,
		},
		unless: `command failed|unable to execute command|cannot (?:execute|determine|find (?:HIP|CUDA))|error trying to exec|invalid linker name|Terminated|Interrupt`,
	},
	{
		cause: results.CompileError, role: tally,
		why:      "a compiler counts its errors, whatever form they had",
		patterns: []string{`\d errors? generated|errors? detected in the compilation of`},
	},
	{
		cause: results.CompileError, role: symptom,
		why: "a wrapper's word that the compiler failed",
		patterns: []string{
			`warnings being treated as errors`,
			`Failed to compile (?:source|opencl source)|: (?:Compiling \S+|C\+\+ compilation of rule \S+) failed`,
			`error: could not compile |COMPILATION ERROR|Error compiling Cython file|HIPRTC_ERROR_COMPILATION|Error compiling objects for extension|CL_BUILD_PROGRAM_FAILURE|Code object build failed|^compilation terminated due|^(?:Fatal )?Error: .* at \(1\)`,
		},
	},
}
