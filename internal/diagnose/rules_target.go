package diagnose

import "github.com/gfxmatrix/gfxmatrix/matrix/results"

// ignoredProcessor is only a warning, but what LLVM then builds for no processor at all often
// crashes it.
var ignoredProcessor = rule{
	cause: results.UnsupportedTarget, role: notice,
	why:      "LLVM does not know the processor and goes on without one",
	patterns: []string{`'(?:gfx|sm_)[^']*' is not a recognized processor`, `The specified HIP target: \S+ is unknown`},
}

var targetRules = []rule{
	{
		cause: results.UnsupportedTarget,
		why:   "the compiler refuses the target or one of its features",
		patterns: []string{
			`(?i)invalid target ID\b`,
			`(?i)(?:unsupported|unknown|invalid) (?:HIP |CUDA |AMDGPU |AMD )?(?:gpu|offload) arch(?:itecture)?\b`,
			`(?i)invalid offload arch combinations|invalid or unsupported offload target`,
			`(?i)(?:unknown|unsupported|invalid) (?:target )?(?:CPU|processor)(?: name)?:? ['"‘]?(?:gfx|sm_)`,
			`error: unknown target (?:CPU|triple|ID)`,
			`(?:unsupported argument|invalid value|bad value|unrecognized argument in option) \(?['‘]?(?:-march=)?gfx`,
			`error: .*(?:xnack|sramecc|sram-ecc|wavefrontsize\d+|cumode|tgsplit)\b.* (?:not supported|unsupported|does not support)`,
			`error: invalid feature combination|error: .*is not supported (?:for|on|by) (?:processor|offload arch)`,
			`Value '(?:sm|compute)_\w+' is not defined for option|Unsupported \.(?:target|version) `,
			`GPU arch \w+ is supported by CUDA versions`,
			`(?i)(?:PTX (?:ISA )?version \S+|\.version \S+) does not support (?:\.)?target|Unsupported gpu architecture|Unknown arch name|not defined for option 'gpu-`,
			`(?i)(?:LLVM ERROR|error in backend): .*(?:unsupported|unknown|invalid|not a recognized) (?:subtarget|processor|CPU|GPU|target|ISA)\b`,
			`(?i)unsupported option '-m(?:no-)?(?:xnack|sram-?ecc|cumode|wavefrontsize64|code-object-v\w*)|(?:unknown|unsupported|invalid) (?:ISA|isa name|gfx ?(?:ip|version|arch\w*))\b[:' ]|target id .* (?:does not match|must match)`,
			`(?i)No available targets are compatible with triple|LLVM doesn't support gfx`,
			`error: unsupported target: \W?gfx|GCN arch \S+ unrecognized|No valid AMD GPU target|lld: error: incompatible mach`,
			`(?i)(?:unknown|unsupported|invalid|unrecognized) (?:HCC_)?AMDGPU[ _]target`,
		},
		unless: warningLine + `|cannot determine`,
	},
	{
		cause: results.UnsupportedTarget,
		why:   "the toolchain has no device library for the target, or not this code object version",
		patterns: []string{
			`cannot find (?:ROCm )?device library|cannot find libdevice for`,
			`error: (?:bitcode|no) library '\S*-(?:gfx|sm_)\w+\.bc' (?:does not exist|not found|found)`,
			`(?:invalid|unsupported|unknown) (?:integral value|value|argument).*code-object-version`,
			`(?i)(?:unsupported|invalid|unknown) (?:AMDHSA |HSA )?code object version`,
			`(?i)(?:is only available on|requires|needs) code object v(?:ersion )?\d`,
			`(?i)code object v(?:ersion )?\d+ (?:is not|does not) support`,
			`Cannot find option named '\d+'.*code-object|amdhsa-code-object-version option`,
			`(?i)unknown (?:command line )?argument:? '-+(?:m|amdhsa-)code-object-v|code object (?:v\d|version \d) is no longer supported|(?:unsupported|unknown|incompatible) ABI version`,
			`(?i)(?:no such file or directory|not found|cannot open|could not open|missing)\W+\S*oclc_(?:isa|abi)_version_`,
			`oclc_(?:isa|abi)_version_\w+\.(?:amdgcn\.)?bc.*(?:No such file|not found|missing)`,
		},
		unless: warningLine,
	},
	{
		cause:    results.UnsupportedTarget,
		why:      "a library, or the project itself, says that it has nothing for this GPU",
		outlived: true,
		hint:     "Something in the build has no code for this target. If that is expected, exclude the cell.",
		patterns: []string{
			`(?i)(?:unsupported|unknown|invalid|unrecognized|not supported|not a supported|no supported|not a valid)[\w -]{0,30}[:=]? [\[('"‘]*gfx\d`,
			`(?i)\bgfx\d\w*\W* (?:\w+ )?(?:is |are )(?:currently |invalid or )?(?:not (?:yet |currently |a )?(?:supported|valid)|unsupported)`,
			`(?i)\bgfx\d\w*\W* (?:not supported|unsupported)|(?:does not|doesn't) support (?:\w+ ){0,2}\W?gfx\d`,
			`(?i)(?:unsupported|no supported|no valid|invalid) (?:GPU|AMDGPU|ROCm|HIP|gfx)[ _](?:arch|target)`,
			`Unknown CUDA arch|ErrorNoBinaryForGpu|no kernel image is available|HSA_STATUS_ERROR_INVALID_ISA`,
			`(?i)\d: error: .*unsupported (?:gpu|arch)|none of the \w+ \w+ (?:architectures|targets)\b.* supported`,
			`(?i)(?:HIP|ROCm|CUDA) error.*invalid device function|hipErrorInvalidDeviceFunction`,
			`(?:Cannot read|Could not load) .*TensileLibrary|program ISA \S+ is not compatible|No compatible code objects found|Unable to find code object for`,
			`(?i)no (?:\w+ ){0,3}(?:kernels?|library|logic files?|code objects?|binary) (?:\w+ )?for (?:\w+ ){0,2}\W?gfx\d|\bgfx\d\w*\W* (?:is )?not (?:in|among|one of) (?:the )?(?:list|supported|allowed)`,
			`(?:KeyError: |Architecture )'?gfx\d\w*(?:'$|'? not)|hipErrorInvalidKernelFile|device kernel image is invalid`,
		},
		unless: warningLine + `|^-- |(?i:skipp|ignoring|instruction|builtin)|:\d+: (?:fatal )?error: .*gfx\d|CMake Warning`,
	},
	ignoredProcessor,
}
