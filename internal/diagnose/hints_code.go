package diagnose

import (
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	undeclared = `(?:undeclared identifier|unknown type name) `
	// unoptimized matches a command that passes -O0 and no other level after it.
	unoptimized = ` -O0(?: +(?:[^-\s]|-[^O\s])\S*)*$`
	guardAdvice = "Guard the code by target, as with `#if defined(__gfx90a__)` or `__GFX11__`, or take the target out of the build's list."
	hipHeader   = `/include/hip/\S+: `
	// ownCandidate matches an overload in a file that is not HIP's, whose headers all end in ".h".
	ownCandidate = `\.(?:cuh?|hip|hpp|cpp):\d+:\d+: note: candidate`
	definedByHIP = "This release of HIP defines `${1}` itself. Remove the project's own, or keep it for older releases with an `#if` on HIP_VERSION."
	cpp17Names   = `(?:optional|variant|any|string_view|filesystem|byte|clamp|apply|invoke|invoke_result(?:_t)?|void_t|bool_constant|conjunction|disjunction|nullopt|as_const|is_\w+_v)`
)

var crashes = []results.Cause{results.CompilerCrash}

// These match a place in a header of AMD's own installation, and in one of a distribution's HIP.
const (
	inAMDHeader          = `/opt/rocm[^/\s]*/(?:\S*/)?include/(?:hip|roc)\S+:\d+:`
	inDistributionHeader = `/usr/include/hip\S+:\d+:`
)

// libraryHints come before all others, since the user cannot change the code that they are about.
var libraryHints = []hint{
	{pattern: `error: `, with: inAMDHeader + `[\s\S]*` + inDistributionHeader + `|` + inDistributionHeader + `[\s\S]*` + inAMDHeader, blame: results.BlameRow,
		example: "/opt/rocm-7.0.1/include/hip/amd_detail/a.h:88:6: error: redefinition of 'f'\n/usr/include/hip/amd_detail/b.h:864:6: note: previous definition is here",
		text:    "The compile mixes the headers of two ROCm installations, in /usr/include and in /opt. Remove the distribution's HIP packages, such as `libamdhip64-dev`, or put AMD's `include` folder first with -I."},
	{pattern: `^/(?:usr|opt)/(?:\S*/)?include/\S+: error: .*\[-Werror(?:,-W|=)([\w+-]+)=?\]`, without: `=cpp\]`,
		example: "/opt/rocm/include/hip/a.h:4:7: error: macro 'M' has been marked as deprecated [-Werror,-Wdeprecated-pragma]",
		text:    "The warning is in a library's own header, and the build makes it an error. Pass -Wno-error=${1}, or name the library's folder with -isystem."},
}

// codeHints are for the errors of compilers and linkers.
var codeHints = []hint{
	// Code for another GPU
	{pattern: `Cannot select: intrinsic %llvm\.amdgcn\.(?:wmma|swmmac)`, causes: crashes, blame: results.BlameProject,
		example: "fatal error: error in backend: Cannot select: intrinsic %llvm.amdgcn.wmma.f32.16x16x16.f16",
		text: "The source calls a WMMA builtin that this target lacks, so no other release helps. Guard it by target: the plain builtins are for `__GFX11__`, " +
			"those that end in `_gfx12` for `__GFX12__`, and CDNA has MFMA in their place."},
	{pattern: `Cannot select: intrinsic %llvm\.amdgcn\.([\w.]+)`, causes: crashes, blame: results.BlameProject,
		example: "LLVM ERROR: Cannot select: intrinsic %llvm.amdgcn.mfma.f32.4x4x1f32",
		text:    "The source calls a builtin that this target lacks, the one for `${1}`. " + guardAdvice},
	{pattern: `Invalid dpp_ctrl|not supported on (?:this GPU|GFX)|instruction not supported`, with: unoptimized, flag: "-O1",
		example: "clang++ -O0 -c a.hip\nerror: Illegal instruction detected: Invalid dpp_ctrl value: wavefront shifts are not supported on GFX10+",
		text:    "At -O0 the code for other targets is not removed, even that in ROCm's device library. Compile with -O1 or -Og. If the error stays, guard the code by target."},
	{pattern: `needs target feature|not supported on (?:this GPU|GFX)|instruction not supported|identifier 'CK_(?:TILE_)?BUFFER_RESOURCE`,
		example: "a.hip:7:3: error: '__builtin_amdgcn_sdot4' needs target feature dot1-insts", text: "This target lacks the instruction. " + guardAdvice},
	{pattern: `error: (?:not a valid operand|invalid operand for instruction|operands are not valid for this GPU)`, with: `\b(?:[vs]|ds|buffer|global|flat)_\w+ `,
		example: "<inline asm>:1:9: error: not a valid operand.\nv_add_f32 v3 v3 v3 row_bcast:15\n        ^", text: "This assembly was written for another GPU. " + guardAdvice},
	{pattern: `invalid (?:in|out)put constraint '[=+]?[lfhd]' in asm`,
		example: "a.hip:3:9: error: invalid input constraint 'l' in asm", text: "This is NVIDIA's PTX assembly. Put it under `#ifndef __HIP_PLATFORM_AMD__`, and write that code in C++ for AMD."},
	{pattern: undeclared + `'__builtin_amdgcn_`,
		example: "a.hip:3:9: error: use of undeclared identifier '__builtin_amdgcn_cvt_pk_fp8_f32'", text: "This compiler has no such builtin. Use a release that has it, or guard the call with `#if __has_builtin(...)`."},
	{pattern: `local memory (?:limit exceeded|\(\d+\) exceeds)`,
		example: "lld: error: local memory (81920) exceeds limit (65536) in function 'k'", text: "The kernel uses more shared memory than this target has. Use smaller tiles for it."},
	{pattern: `stack (?:frame )?size (?:limit exceeded|\(\d+\) exceeds)`,
		example: "error: stack frame size (200016) exceeds limit (131056) in function 'k'",
		text:    "Each thread needs more private memory than this target has. Make the kernel's local arrays smaller, or move them to global memory. Without optimization it needs much more."},

	// The wrong compiler or language
	{pattern: `unsupported CUDA gpu architecture: gfx|cannot find (?:CUDA installation|libdevice for)`, flag: "-x hip", blame: results.BlameProject,
		example: "clang++: error: unsupported CUDA gpu architecture: gfx1100", text: "clang compiles a .cu file as CUDA. Pass `-x hip` before the file, or in CMake give it the property LANGUAGE HIP."},
	{pattern: `unrecognized command.line option '-(?:-offload-|-amdgpu-|f(?:no-)?gpu-|-hip-|-rocm-|mllvm|munsafe-fp|mcode-object)|language hip not recognized`,
		example: "g++: error: unrecognized command-line option ‘-fno-gpu-rdc’", text: "GCC was given HIP's flags. Compile these files with hipcc or ROCm's clang++, as with CXX=hipcc."},
	{pattern: `exactly one of _*HIP_PLATFORM`,
		example: `a.h:66:2: error: ("Must define exactly one of __HIP_PLATFORM_AMD__ or __HIP_PLATFORM_NVIDIA__");`,
		text:    "Compile this file with hipcc, or pass -D__HIP_PLATFORM_AMD__. Since ROCm 6.0, `__HIP_PLATFORM_HCC__` no longer counts."},
	{pattern: undeclared + `'(?:threadIdx|blockIdx|blockDim|gridDim|__global__|__device__|__host__|__syncthreads)'|'(?:threadIdx|blockIdx|blockDim|__global__|__device__|__host__|__builtin_amdgcn_\w+)' (?:was not declared|does not name)`,
		example: "a.cpp:3:9: error: use of undeclared identifier 'threadIdx'", text: "Include `<hip/hip_runtime.h>`, and compile this file as HIP: with hipcc, with `-x hip`, or in CMake with the property LANGUAGE HIP."},
	{pattern: `error: '?cuda(?:_\w+)?\.h\W+(?:file not found|No such)|` + undeclared + `'(?:cuda[A-Z]|__nv_|cublas[A-Z])`,
		example: "a.cpp:1:10: fatal error: 'cuda_runtime.h' file not found", text: "This is still CUDA code. Turn the build's CUDA path off, or convert the file with hipify."},
	{pattern: `(?:unknown argument|unsupported option):? '-+(?:Xcompiler|Xptxas|Xcudafe|gencode|expt-|use_fast_math|lineinfo|extended-lambda|forward-unknown)`,
		example: "clang++: error: unknown argument: '--expt-relaxed-constexpr'", text: "That flag is nvcc's. Leave it out of the HIP build."},
	{pattern: `(?:unknown argument|unsupported option):? '--amdgpu-target=`,
		example: "clang++: error: unknown argument: '--amdgpu-target=gfx906'", text: "That is an old flag of hipcc's. Write --offload-arch in its place, which clang and hipcc both know."},
	{pattern: `(?i)unknown (?:command line )?argument:? '-+(?:offload-|parallel-jobs|amdgpu-)`,
		example: "clang: error: unknown argument: '--offload-compress'", text: "This compiler does not have that flag: it is of another release, or is not AMD's. Take the flag out, or use a release that has it."},
	{pattern: `option '(?:-f)?cf-protection\S* cannot be specified on this target`,
		example: "error: option 'cf-protection=return' cannot be specified on this target\n1 error generated.", text: "That flag is for the host alone. Pass it as `-Xarch_host -fcf-protection`, or add -fcf-protection=none."},

	// C++ and its library
	{pattern: `requires at least C\+\+ ?(\d\d)|C\+\+(\d\d) or later (?:compatible compiler )?is required`,
		example: `config.hpp:37:6: error: "rocPRIM requires at least C++14"`, text: "Compile with -std=c++${1}${2} or later. Some releases of hipcc pass -std=c++11 unless the build names a standard."},
	{pattern: `named '` + cpp17Names + `' in namespace 'std'|'` + cpp17Names + `' (?:is not a member of|in namespace) 'std'`, without: `-std=\w+\+\+(?:17|2\w)`, flag: "-std=c++17",
		example: "a.hip:3:6: error: no template named 'optional' in namespace 'std'", text: "That name is from C++17. Compile with -std=c++17, and include its header."},
	{pattern: `include/c\+\+/\d+\S*: error: (?:.*__host__ function|use of undeclared identifier 'noinline')`, without: `__(?:device|global)__ function[\s\S]*requested here`, blame: results.BlameUnclear,
		example: "/usr/include/c++/15/array:219:2: error: reference to __host__ function '__glibcxx_assert_fail' in __host__ __device__ function",
		text:    "This GCC's C++ library is too new for the compiler. Select an older one with --gcc-install-dir, or use a newer release."},
	{pattern: `'(?:const )?_*half2?'`, with: `-D ?__HIP_NO_HALF_(?:CONVERSIONS|OPERATORS)__`, without: `-U ?__HIP_NO_HALF_`,
		example: "hipcc -D__HIP_NO_HALF_OPERATORS__=1 -c a.hip\na.hip:3:6: error: invalid operands to binary expression ('__half' and '__half')",
		text:    "The build turns off the operators and conversions of `__half`, as PyTorch does. Call `__float2half` and the like, or pass -U__HIP_NO_HALF_CONVERSIONS__ -U__HIP_NO_HALF_OPERATORS__."},
	{pattern: `constexpr function never produces a constant expression`, without: `note: |\breturn\b`,
		example: "a.hpp:10:39: error: constexpr function never produces a constant expression [-Winvalid-constexpr]",
		text:    "If the function returns `warpSize`, that is no constant since ROCm 7.0. Return 64 under `#if defined(__GFX9__)`, and else 32."},
	{pattern: `a template argument list is expected after a name prefixed by the template keyword`,
		example: "a.hpp:3:9: error: a template argument list is expected after a name prefixed by the template keyword [-Wmissing-template-arg-list-after-template-kw]",
		text:    "clang refuses this since version 19. Take out the word `template` or put `<>` after the name, or pass -Wno-missing-template-arg-list-after-template-kw."},
	{pattern: `(?:redefinition of|static declaration of) '([^']+)'`, with: hipHeader + `(?:error|note: previous)`, without: hipHeader + `error[\s\S]*` + hipHeader + `note: previous`,
		example: "a.hip:3:6: error: redefinition of '__hmax'\n/usr/include/hip/amd_detail/a.h:9:1: note: previous definition is here", text: definedByHIP},
	{pattern: `call to '(atomic\w+|unsafeAtomic\w+)' is ambiguous`, with: hipHeader + `note: candidate[\s\S]*` + ownCandidate + `|` + ownCandidate + `[\s\S]*` + hipHeader + `note: candidate`,
		example: "a.hip:3:6: error: call to 'atomicAdd' is ambiguous\n/usr/include/hip/amd_detail/a.h:9:1: note: candidate function\ncompat.cuh:5:1: note: candidate function", text: definedByHIP},
	{pattern: `ignoring return value of .*nodiscard.*\[-Werror`, with: `\bhip[A-Z]`,
		example: "a.hip:3:3: error: ignoring return value of type 'hipError_t' declared with 'nodiscard' attribute [-Werror,-Wunused-value]", text: "HIP's functions return an error that must be used. Check it, or cast the call to void."},
	{pattern: `\[-Werror(?:,-W|=)([\w+-]+)=?\]`,
		example: "a.hip:3:7: error: unused variable 'x' [-Werror,-Wunused-variable]", text: "The build makes this warning an error. Change the code, or pass -Wno-error=${1}."},
	{pattern: undeclared + `'(?:hipError_t|hipSuccess|hipStream_t|hipEvent_t|hipDeviceProp_t|hipPointerAttribute_t|hipMemoryType|hipMalloc|hipFree|hipMemcpy|hipDeviceSynchronize|hipLaunchKernelGGL)'`,
		example: "a.hip:3:9: error: unknown type name 'hipError_t'", text: "Include `<hip/hip_runtime.h>` before this line. Unlike nvcc, hipcc does not include the runtime's header by itself."},
	{pattern: undeclared + `'_*(?:hip|HIP|rocblas|ROCBLAS|rocsparse_|miopen|nccl[A-Z])|no member named '\w+' in '_*hip|'hip/\w+\.h' file not found`,
		example: "a.hip:3:9: error: use of undeclared identifier 'hipLaunchKernelEx'", text: "If its header is included, then this ROCm release lacks that name. Use a release that has it, or guard the code by HIP_VERSION."},

	// Links
	{pattern: `undefined (?:reference to '|(?:\w+ )?symbol: )__hip_(?:gpubin|fatbin)`,
		example: "ld.lld: error: undefined hidden symbol: __hip_gpubin_handle_0123456789abcdef", text: "Objects with relocatable device code were linked as plain ones. Link with -fgpu-rdc --hip-link, and without -flto."},
	{pattern: `(?:^|/)lld: error: undefined (?:hidden|protected) symbol|lld: error: undefined (?:hidden|protected) symbol: \S*\(`,
		example: "lld: error: undefined hidden symbol: scale(float)", text: "If this device function is defined in another file, compile and link with -fgpu-rdc."},
	{pattern: `undefined (?:reference to '|symbol: )(?:__hip(?:Register|Unregister|Push|Pop)\w+|hip(?:Malloc|Free|Memcpy|LaunchKernel|DeviceSynchronize|GetLastError|GetErrorString|GetDeviceCount|SetDevice))(?:'|$)`, flag: "-lamdhip64",
		example: "a.o: undefined reference to `__hipRegisterFatBinary'", text: "The link lacks HIP's runtime. Link with hipcc, or add -lamdhip64 after the objects; in CMake, `hip::host`."},
	{pattern: `undefined (?:reference to '|symbol: )((?:hip|roc)(?:blas|fft|rand|sparse|solver))[A-Z_]`, without: `(?:-l|/lib)(?:hip|roc)(?:blas|fft|rand|sparse|solver)|Lt`,
		example: "a.o: undefined reference to `hipblasCreate'", text: "Link with -l${1}, after the objects. If the link has it already, this release lacks that function."},
	{pattern: `@(?:GLIBCXX|CXXABI)_[\d.]+'?$|version '(?:GLIBCXX|CXXABI)_[\d.]+' not found`, without: `DSO missing`, blame: results.BlameRow,
		example: "/usr/bin/ld: /opt/rocm/lib/libhsa-runtime64.so: undefined reference to `std::a()@GLIBCXX_3.4.30'",
		text:    "That library needs a newer libstdc++ than the one in use; GLIBCXX_3.4.30 is GCC 12's. Build with a GCC that is new enough, and take older copies of libstdc++, such as conda's, off the library path."},
	{pattern: `[^@]@GLIBC_[\d.]+'?$|version 'GLIBC_[\d.]+' not found`, without: `DSO missing`, blame: results.BlameRow,
		example: "./gen: /lib/libc.so.6: version `GLIBC_2.38' not found", text: "That file was built for a newer C library than the one in use. Use a build of it for this distribution, or a newer base image."},
	{pattern: `(?:duplicate symbol: |multiple definition of ')__\w*bfloat16`, blame: results.BlameRow,
		example: "ld.lld: error: duplicate symbol: __float2bfloat16(float)", text: "This release's `amd_hip_bf16.h` defines functions without `inline`. Use a newer release, or include `hip/hip_bf16.h` in one file only."},
	{pattern: `R_(?:X86_64|AARCH64|PPC64)_.*recompile with -fPI[CE]`,
		example: "/usr/bin/ld: a.o: relocation R_X86_64_32 can not be used when making a PIE object; recompile with -fPIE", text: "Compile that object with -fPIC."},
	{pattern: `relocation (?:truncated to fit|\w+ out of range)`,
		example: "a.c:(.text+0xb): relocation truncated to fit: R_X86_64_PC32", text: "The output is over 2 GB. Build for fewer targets, or pass --offload-compress."},
}

// standardNames lists the names that code often uses without their header, because another one included it.
var standardNames = []struct{ header, names string }{
	{"cassert", "assert"}, {"cstdint", `u?int(?:8|16|32|64|ptr)_t`}, {"cstring", "memcpy|memset|memcmp|strcmp|strlen"},
	{"cstdio", "stderr|stdout|fprintf|snprintf"}, {"climits", "INT_MAX|INT_MIN|UINT_MAX|CHAR_BIT"}, {"cfloat", "FLT_MAX|FLT_MIN|FLT_EPSILON|DBL_MAX|DBL_MIN|DBL_EPSILON"},
	{"array", "std::array"}, {"vector", "std::vector"}, {"string", "std::string|std::to_string"}, {"algorithm", "std::min|std::max|std::sort"},
	{"utility", "std::swap|std::pair"}, {"tuple", "std::tuple"}, {"functional", "std::function"}, {"thread", "std::thread|std::this_thread"},
	{"chrono", "std::chrono"}, {"limits", "std::numeric_limits"}, {"stdexcept", "std::runtime_error|std::invalid_argument"},
	{"memory", "std::unique_ptr|std::shared_ptr"}, {"iostream", "std::cout|std::cerr"},
}

// includeHints name the standard header that a file lacks.
func includeHints() (list []hint) {
	for _, s := range standardNames {
		names := `(?:` + strings.ReplaceAll(s.names, "std::", "") + `)`
		pattern := `named '` + names + `' in namespace 'std'|'` + names + `' (?:is not a member of|in namespace) 'std'|undefined template 'std::` + names + `<`
		if !strings.HasPrefix(s.names, "std::") {
			pattern += `|` + undeclared + `'` + names + `'|'` + names + `' (?:was not declared|does not name a type)`
		}
		list = append(list, hint{pattern: pattern, without: `^/(?:usr|opt)/\S*: error|comgr`,
			text: "Include `<" + s.header + ">`. Newer releases of HIP and of the C++ library include fewer headers of their own accord."})
	}
	return list
}
