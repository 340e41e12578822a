package changes

import "regexp"

// wavefrontAdvice holds for every release from 5.7 on.
const wavefrontAdvice = "Where a constant is needed, define your own for device code: `#if defined(__GFX9__)` 64, `#else` 32. " +
	"An array with an element for each lane needs 64 at most. Elsewhere in a kernel use `warpSize`. " +
	"Host code would always get the 32: there use `hipDeviceProp_t::warpSize`, or have the build pass the target's size with -D."

const (
	syncFunctions = `__(?:shfl|shfl_up|shfl_down|shfl_xor|ballot|any|all|match_any|match_all)_sync|__activemask`
	rocmFolder    = `/opt/rocm[^/ ]*/`
)

// removals break builds on their release and later ones.
var removals = []Change{
	{Name: "gcnArch", Release: "6.0", What: "removed `gcnArch`",
		Advice:  "Use the string `gcnArchName` of `hipDeviceProp_t`, such as \"gfx90a:xnack-\", which older releases have too.",
		Message: missing(`gcnArch|hipDeviceAttributeGcnArch(?:Name)?|hipDeviceAttributeArch`)},
	{Name: "memoryType", Release: "6.0", What: "removed `memoryType` from `hipPointerAttribute_t`",
		Advice:  "Use `.type`, which 5.7 has too.",
		Message: missing(`memoryType`), Context: `hipPointerAttribute_t`},
	{Name: "hipArray", Release: "6.0", What: "made `hipArray` opaque",
		Advice:  "Hold it as a `hipArray_t`, and ask `hipArrayGetInfo` for its size and format.",
		Message: `incomplete type '(?:struct )?hipArray'`},
	{Name: "hipGLGetDevices", Release: "6.0", What: "moved the OpenGL functions out of `hip_runtime.h`",
		Advice:  "Include `<hip/hip_gl_interop.h>` too.",
		Message: missing(`hipGL\w+|hipGraphicsGLRegister\w+`)},
	{Name: "__HIP_PLATFORM_HCC__", Release: "6.0", What: "removed `__HIP_PLATFORM_HCC__`",
		Advice:  "Define and test `__HIP_PLATFORM_AMD__`, which older releases know too.",
		Message: `exactly one of _*HIP_PLATFORM_AMD`, Context: `__HIP_PLATFORM_HCC__`},
	{Name: "hip/hcc_detail", Release: "6.0", What: "removed the folders `hcc_detail` and `nvcc_detail`",
		Advice:  "Include the public header, such as `<hip/hip_fp16.h>`. The folders are now `amd_detail` and `nvidia_detail`.",
		Message: missingHeader(`hip/(?:hcc|nvcc)_detail/\S+`)},
	{Name: "/opt/rocm/hip", Release: "6.0", What: "removed each component's own folder, such as `/opt/rocm/hip`",
		Advice:  "Use `bin`, `include` and `lib` in `/opt/rocm` itself, and set HIP_PATH to that folder. FindHIP.cmake is in `lib/cmake/hip`.",
		Message: rocmFolder + `(?:hip|hsa|rccl|miopen|(?:hip|roc)(?:blas|fft|rand|sparse|solver|cub|prim|thrust))/(?:bin|include|lib|cmake)\b[^:\s]*(?:$|\s|: )`,
		Context: `No such file|no such file|not found|not a full path|[cC]ould not find|does not exist|non-existent|No rule to make`},
	{Name: "hipblasStrmm", Release: "6.0", What: "gave hipBLAS's `trmm` functions an output matrix",
		Advice:  "Add `C` and `ldc` after `ldb`. To work in place as before, pass `B` and `ldb` again.",
		Message: `(?:no matching function for call to|too few arguments to function) '[^']*hipblas[SDCZ]trmm`, Context: `requires 1[45] arguments|too few`},
	{Name: "hipblasLtComputeType_t", Release: "6.0", What: "replaced hipBLASLt's own types",
		Advice:  "Use `hipDataType` (`HIP_R_32F`) for data, and `hipblasComputeType_t` (`HIPBLAS_COMPUTE_32F`) for the compute type.",
		Message: missing(`hipblasLtComputeType_t|hipblasltDatatype_t|HIPBLASLT_COMPUTE_F\w+|HIPBLASLT_R_\w+`)},

	{Name: "warpSize", Release: "7.0", What: "made `warpSize` a value that is known only at run time, so it is no longer constexpr", Advice: wavefrontAdvice,
		Message: `constant expression|integer constant|variable.length array|non-type template argument|no matching function`,
		Context: `'operator int' cannot be used in a constant expression[\s\S]*amd_warp_functions|initializer of 'warpSize'|` +
			`(?:constant|variable.length)[\s\S]*[^.>\w]warpSize\b|[^.>\w]warpSize\b[\s\S]*explicitly-specified`},
	// These errors come with no note, so a macro hides the name.
	{Name: "warpSize in a macro", Release: "7.0", What: "made `warpSize` a run-time value, which is the likely cause if this value comes from it through a macro", Advice: wavefrontAdvice,
		Message: `variable length array declaration (?:not allowed at file scope|cannot have 'static' storage)|fields must have a constant size|` +
			`constexpr variable '\w*(?:[wW]arp|WARP|[wW]ave|WAVE)\w*' must be initialized`},
	{Name: "int(warpSize)", Release: "7.0", What: "made `warpSize` an object that converts to `int` in device code",
		Advice:  "In a kernel write `int(warpSize)`. On the host use `hipDeviceProp_t::warpSize`.",
		Message: `error: `, Context: `\(unnamed (?:struct )?at \S*amd_warp_functions|__device__ (?:function 'operator int'[\s\S]*|variable ')warpSize`},
	{Name: "64-bit mask", Release: "7.0", What: "turned on the `_sync` functions, whose mask must have 64 bits",
		Advice: "Pass a 64-bit mask, such as `~0ull` or `__activemask()`, and keep the result of `__ballot_sync` in 64 bits too. " +
			"On 6.2 to 6.4 the same code needs -DHIP_ENABLE_WARP_SYNC_BUILTINS.",
		Message: `mask must be a 64-bit integer`},
	{Name: "own __syncwarp", Release: "7.0", What: "defines `__syncwarp` and the `_sync` functions itself",
		Advice:  "Put the project's own versions under `#if HIP_VERSION_MAJOR < 7`, or turn HIP's off with -DHIP_DISABLE_WARP_SYNC_BUILTINS.",
		Message: `(?:redefinition of|static declaration of|call to) '(?:__syncwarp|__reduce_\w+_sync|` + syncFunctions + `)'(?: follows| is ambiguous| as )|redefinition of '(?:__syncwarp|` + syncFunctions + `)'`},
	{Name: "own _sync macros", Release: "7.0", What: "defines the `_sync` functions itself, and the project's macros of the same names break HIP's headers",
		Advice:  "Define the macros after every HIP header is included, or turn HIP's functions off with -DHIP_DISABLE_WARP_SYNC_BUILTINS.",
		Message: `/include/hip/\S+: error: `,
		Context: `note: (?:expanded from )?macro '(?:__syncwarp|` + syncFunctions + `)'|/include/hip/\S+: error: use of undeclared identifier 'mask'`},
	{Name: "hipRTC's integer types", Release: "7.0", What: "no longer defines `uint32_t` and the like for code that hipRTC compiles",
		Advice:  "Declare them in that source, as in `typedef unsigned int uint32_t;`, under `#if HIP_VERSION_MAJOR >= 7`.",
		Message: missing(`u?int(?:32|64)_t`), Context: `/comgr-|__hip_internal::`},
	{Name: "HIP_MEMSET_NODE_PARAMS", Release: "7.0", What: "removed `HIP_MEMSET_NODE_PARAMS`",
		Advice: "Use `hipMemsetParams`.", Message: missing(`HIP_MEMSET_NODE_PARAMS`)},
	{Name: "hipCtxGetApiVersion", Release: "7.0", What: "changed the second parameter of `hipCtxGetApiVersion` from `int*` to `unsigned int*`",
		Advice: "Choose the type by `HIP_VERSION_MAJOR`, or call `hipRuntimeGetVersion`.", Message: `no matching function for call to 'hipCtxGetApiVersion'`},
	{Name: "hiprtc", Release: "7.0", What: "took hipRTC's functions out of libamdhip64",
		Advice: "Link with -lhiprtc, or in CMake with `hiprtc::hiprtc`.", Message: `undefined (?:reference to '|symbol: )hiprtc`},
	{Name: "hipblasDatatype_t", Release: "7.0", What: "removed `hipblasDatatype_t`",
		Advice: "Use `hipDataType` (`HIP_R_32F`) for data, and `hipblasComputeType_t` (`HIPBLAS_COMPUTE_32F`) for the compute type. " +
			"With -DHIPBLAS_V2 the same code builds on 6.x.",
		Message: missing(`hipblasDatatype_t|HIPBLAS_DATATYPE_INVALID`)},
	{Name: "hipblasGemmEx", Release: "7.0", What: "made `hipblasComputeType_t` the compute type of hipBLAS's Ex functions",
		Advice:  "Pass a value such as `HIPBLAS_COMPUTE_32F` there, and a `hipDataType` for each matrix. With -DHIPBLAS_V2 the same code builds on 6.x.",
		Message: `no matching function for call to 'hipblas\w+Ex|cannot (?:convert|initialize)|invalid conversion`, Context: `'hipblasComputeType_t'`},
	{Name: "hipblasComplex", Release: "7.0", What: "removed `hipblasComplex` and `hipblasDoubleComplex`",
		Advice:  "Use `hipComplex` and `hipDoubleComplex`. With -DHIPBLAS_V2 the same code builds on 6.x.",
		Message: missing(`hipblas(?:Double)?Complex`)},
	{Name: "hipblasGemmEx_v2", Release: "7.0", What: "removed hipBLAS's `_v2` names",
		Advice:  "Drop the suffix. With -DHIPBLAS_V2 the same code builds on 6.x.",
		Message: missing(`hipblas[A-Z]\w+_v2(?:_64)?`) + `|undefined (?:reference to '|symbol: )hipblas[A-Z]\w+_v2`},
	{Name: "C++17", Release: "7.0", What: "needs C++17 for rocPRIM, hipCUB and rocThrust",
		Advice:  "Compile with -std=c++17. In CMake, set CMAKE_HIP_STANDARD and CMAKE_CXX_STANDARD to 17, in the project's own files if they set them.",
		Message: `(?:rocPRIM|hipCUB|Thrust) requires at least C\+\+ ?17`},
	{Name: "rocprim::device_warp_size", Release: "7.0", What: "removed rocPRIM's `warp_size()`, `device_warp_size()` and `ROCPRIM_WAVEFRONT_SIZE`",
		Advice:  "Use `rocprim::arch::wavefront::size()`, or as constants `min_size()` and `max_size()`. They exist from 6.4.2 on.",
		Message: missing(`(?:device_)?warp_size|ROCPRIM_WAVEFRONT_SIZE`), Context: `rocprim|ROCPRIM`},
	{Name: "rocprim::load_cs", Release: "7.0", What: "renamed rocPRIM's `load_cs` and `store_cs`",
		Advice: "Use `load_nontemporal` and `store_nontemporal`.", Message: missing(`load_cs|store_cs`), Context: `rocprim`},
	{Name: "hipcub::AsmThreadLoad", Release: "7.0", What: "removed hipCUB's `AsmThreadLoad` and `AsmThreadStore`",
		Advice: "Use `hipcub::ThreadLoad` and `hipcub::ThreadStore`.", Message: missing(`AsmThread(?:Load|Store)`)},
	{Name: "rocblas_gemm_ex3", Release: "7.0", What: "removed rocBLAS's FP8 types and its `_ex3` functions",
		Advice:  "Take the types from `<hip/hip_fp8.h>`, and multiply FP8 matrices with hipBLASLt.",
		Message: missing(`rocblas_gemm_\w*ex3|rocblas_b?f8`) + `|` + missingHeader(`(?:\S+/)?rocblas_float8\.h`)},
	{Name: "hipcc.pl", Release: "7.0", What: "removed `hipcc.pl` and `hipconfig.pl`",
		Advice: "Call `hipcc` and `hipconfig`.", Message: `hip(?:cc|config)\.pl'?(?:: (?:No such file|(?:command )?not found)| is not a full path)`},
	{Name: "gfx940", Release: "7.0", What: "ended support for gfx940 and gfx941, which were early samples of the MI300",
		Advice: "Take them out of the build's list of targets, and keep gfx942.", Message: `(?:invalid target ID '|HIP gpu architecture: )gfx94[01](?:$|[':])`},
	{Name: "THRUST", Release: "7.2", What: "builds the name of rocThrust's namespace from the words `THRUST` and `NS`, so a macro of either name breaks it",
		Advice:  "Rename the project's macro, as in -DUSE_THRUST for -DTHRUST.",
		Message: `expected identifier or '\{'`, Context: `macro 'THRUST_DETAIL_ABI_NS_BEGIN'`},
	{Name: "__AMDGCN_WAVEFRONT_SIZE", Release: "7.2", What: "no longer defines `__AMDGCN_WAVEFRONT_SIZE` or `__AMDGCN_WAVEFRONT_SIZE__`, and an `#if` reads them as 0",
		Advice: wavefrontAdvice, Message: missing(`__AMDGCN_WAVEFRONT_SIZE(?:__)?`)},
}

// additions break builds on the releases before theirs.
var additions = []Change{
	{Name: "hipblasComputeType_t", Release: "6.0", What: "added `hipblasComputeType_t`",
		Advice: "Include `<hipblas/hipblas.h>`. For older releases use `hipblasDatatype_t`, under `#if hipblasVersionMajor < 2`.", Message: missing(`hipblasComputeType_t|HIPBLAS_COMPUTE_\w+`)},
	{Name: "hip/hip_fp8.h", Release: "6.2", What: "added `hip/hip_fp8.h`",
		Advice: "Use such a release, or put the FP8 code under `#if HIP_VERSION >= 60200000`.", Message: missingHeader(`hip/(?:amd_detail/amd_)?hip_fp8\.h`)},
	{Name: "__shfl_sync", Release: "6.2", What: "added the `_sync` functions, which are off by default before 7.0",
		Advice:  "Pass -DHIP_ENABLE_WARP_SYNC_BUILTINS and a 64-bit mask, or call the function without `_sync` and without the mask, as every release allows.",
		Message: missing(syncFunctions)},
	{Name: "__hip_fp8_e4m3", Release: "6.3", What: "added the OCP types `__hip_fp8_e4m3` and `__hip_fp8_e5m2` to `hip/hip_fp8.h`",
		Advice: "Include that header, and put their use under `#if HIP_VERSION >= 60300000`. Release 6.2 has only the `_fnuz` types.", Message: missing(`__hip_fp8(?:x[24])?_e(?:4m3|5m2)`)},
	{Name: "__syncwarp", Release: "7.0", What: "added `__syncwarp`",
		Advice: "For older releases call `__builtin_amdgcn_wave_barrier()`, with `__threadfence_block()` where lanes share memory.", Message: missing(`__syncwarp`)},
	{Name: "hip/hip_fp4.h", Release: "7.0", What: "added the headers for FP4 and FP6",
		Advice: "Use such a release, or put that code under `#if HIP_VERSION_MAJOR >= 7`.", Message: missingHeader(`hip/hip_(?:fp[46]|ext_ocp)\.h`)},
}

// headerFolders gives the folder of each header that could also be included without it until 6.0.
var headerFolders = []struct{ header, folder string }{
	{"rocblas.h", "rocblas"}, {"hipblas.h", "hipblas"}, {"rocsparse.h", "rocsparse"}, {"hipsparse.h", "hipsparse"},
	{"rocsolver.h", "rocsolver"}, {"hipsolver.h", "hipsolver"}, {"rocfft.h", "rocfft"}, {"hipfft.h", "hipfft"}, {"hipfftXt.h", "hipfft"},
	{"rocrand.h", "rocrand"}, {"rocrand_kernel.h", "rocrand"}, {"hiprand.h", "hiprand"}, {"hiprand_kernel.h", "hiprand"},
	{"rccl.h", "rccl"}, {"roctx.h", "roctracer"}, {"roctracer.h", "roctracer"}, {"roctracer_ext.h", "roctracer"}, {"roctracer_hip.h", "roctracer"},
	{"rocprofiler.h", "rocprofiler"}, {"amd_comgr.h", "amd_comgr"}, {"rocm_version.h", "rocm-core"}, {"rocalution.hpp", "rocalution"},
	{"hsa.h", "hsa"}, {"hsa_ext_amd.h", "hsa"},
}

func movedHeaders() []Change {
	var moved []Change
	for _, h := range headerFolders {
		moved = append(moved, Change{
			Name: h.header, Release: "6.0", What: "and later have `" + h.header + "` only in the folder `" + h.folder + "`",
			Advice:  "Include `<" + h.folder + "/" + h.header + ">`, which 5.7 has too.",
			Message: missingHeader(regexp.QuoteMeta(h.header)),
		})
	}
	return moved
}
