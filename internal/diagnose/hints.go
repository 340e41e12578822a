package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
)

const certificateHint = "A certificate was not trusted. If a proxy or mirror signs with its own authority, add that certificate to `ca-certs` in gfxmatrix.yaml."

// hintOfCause is for the causes that have one remedy. A hint names the fix, or there is none.
var hintOfCause = map[results.Cause]string{
	results.CompilerCrash:     "This is a bug in the compiler. Try another release, and report it upstream.",
	results.UnsupportedTarget: "Take this target out of the build's list of targets, or use a release that has it.",
	results.Timeout:           "The step ran out of time. If it was still working, raise `timeout`.",
	results.Network:           "The network or a server failed, which says nothing about the code. Try again, or use a mirror.",
	results.OutOfMemory:       "Memory ran out. Lower `jobs`, or give the machine more.",
	results.DiskFull:          "The disk is full. Free some space and run again.",
}

// hints is tried in order on a failure's evidence. A test checks that each example gets its hint.
var hints = []struct{ pattern, example, text string }{
	{certificateError, "curl: (60) SSL certificate problem: self-signed certificate", certificateHint},
	{`(?i)toomanyrequests|rate limit`, "toomanyrequests: You have reached your pull rate limit.", "The server limits anonymous requests. Log in, or use a mirror."},
	{`(?i)(?:HIP|CUDA|GPU|hipMalloc).*out of memory`, "torch.OutOfMemoryError: HIP out of memory.", "The GPU's memory ran out, not the machine's. Use a smaller problem, or run fewer programs on the GPU at once."},
	{`'(?:cmath|cstdlib|iostream|type_traits|vector|bits/c\+\+config\.h)' file not found|Could not find standard C\+\+ header|-lstdc\+\+`, "a.h:50:10: fatal error: 'cmath' file not found",
		"clang uses the newest GCC that it finds, and that one has no C++ library. Install `libstdc++-N-dev` for the GCC that `clang++ -v` selects: `libstdc++-12-dev` on Ubuntu 22.04, `libstdc++-14-dev` on 24.04."},
	{`cannot find ROCm device library ?for ABI`, "clang: error: cannot find ROCm device library for ABI version 6",
		"The device libraries are older than this code object version. Use those of the compiler's own release, or pass a lower -mcode-object-version."},
	{`cannot find (?:ROCm device library[;.]|HIP runtime)`, "clang: error: cannot find ROCm device library; provide its path",
		"The ROCm installation is incomplete, or the compiler looks in another. Install `rocm-device-libs`, and check that ROCM_PATH and HIP_DEVICE_LIB_PATH name the compiler's own release."},
	{`\(Producer: '|Reader: 'LLVM|inconsistency in registered|registered more than once`, "Invalid record (Producer: 'LLVM20.0.0git' Reader: 'LLVM 18.0.0git')",
		"The installation mixes two releases of LLVM. Make PATH, ROCM_PATH and HIP_DEVICE_LIB_PATH name the same ROCm."},
	{`error while loading shared libraries: libxml2`, "lld: error while loading shared libraries: libxml2.so.2: cannot open shared object file",
		"The installation is broken: its compiler cannot load libxml2. Install the package with that version of the library, or use a ROCm that was built for this distribution."},
	{`(?:error while loading shared libraries|ImportError): lib`, "./gen: error while loading shared libraries: libamdhip64.so.6: cannot open",
		"That library is missing, or is from another release. Install it, or add its folder to LD_LIBRARY_PATH."},
	{`Executable "(?:ld\.)?lld" doesn't exist|invalid linker name`, `clang: error: unable to execute command: Executable "ld.lld" doesn't exist!`,
		"The installation lacks its linker. Install `lld`, or `rocm-llvm` from AMD's repository."},
	{`cannot determine \w+ (?:GPU )?architecture|Failed to find a default HIP architecture|HIP_ARCHITECTURES is empty`, "clang: error: cannot determine amdgcn architecture",
		"The build asks for the machine's GPU, and there is none. Name the target with --offload-arch or CMAKE_HIP_ARCHITECTURES."},
	{`provided by "(?:hip|HIP|hip-lang|AMDDeviceLibs)"|Could NOT find HIP|Failed to find ROCm root|hipcc: (?:command )?not found|hip/hip_runtime(?:_api)?\.h\W+(?:file not found|No such)|-lamdhip64`, "/usr/bin/ld: cannot find -lamdhip64",
		"The build does not find HIP. Install `hip-dev` (Debian: `libamdhip64-dev`), and give the build ROCm's folder in ROCM_PATH and CMAKE_PREFIX_PATH."},
	{`Unknown CMake command "hip_`, `CMake Error at CMakeLists.txt:9 (hip_add_executable): Unknown CMake command "hip_add_executable".`,
		"That command is from FindHIP.cmake. Add its folder in ROCm, `lib/cmake/hip`, to CMAKE_MODULE_PATH, and call find_package(HIP MODULE) first."},
	{`error: '?cuda(?:_\w+)?\.h\W+(?:file not found|No such)`, "a.cpp:1:10: fatal error: 'cuda_runtime.h' file not found",
		"This file is still CUDA code. Turn the build's CUDA path off, or convert the file with hipify."},
	{`CMAKE_HIP_COMPILER is set to the hipcc wrapper`, "CMake Error: CMAKE_HIP_COMPILER is set to the hipcc wrapper", "Set CMAKE_HIP_COMPILER to ROCm's clang++, or leave it unset."},
	{`exactly one of __HIP_PLATFORM`, `a.h:66:2: error: ("Must define exactly one of __HIP_PLATFORM_AMD__ or __HIP_PLATFORM_NVIDIA__");`, "Compile this file with hipcc, or pass -D__HIP_PLATFORM_AMD__."},
	{`CUDA_HOME\b.* not set`, "AssertionError: CUDA_HOME is not set", "The build took its CUDA path. Install the ROCm build of PyTorch first, and pass --no-build-isolation so that pip uses it."},
	{`The current CMakeCache\.txt directory`, "CMake Error: The current CMakeCache.txt directory /a is different", "A build folder came with the source. Leave it out with .gitignore or `ignore`."},
	{`CMake [\d.]+ or higher is required`, "CMake Error at CMakeLists.txt:1 (cmake_minimum_required): CMake 3.28 or higher is required.", "Install a newer CMake in `setup`, as with `pip install cmake`."},
	{`Compatibility with CMake < 3\.5 has been removed`, "CMake Error: Compatibility with CMake < 3.5 has been removed from CMake.", "Pass -DCMAKE_POLICY_VERSION_MINIMUM=3.5, or use CMake 3."},
	{`needs target feature|not supported on (?:this GPU|GFX)|instruction not supported|identifier 'CK_(?:TILE_)?BUFFER_RESOURCE`, "a.hip:7:3: error: '__builtin_amdgcn_sdot4' needs target feature dot1-insts",
		"This target lacks the instruction. Guard the code by target, or take the target out of the build's list."},
	{`local memory (?:limit exceeded|\(\d+\) exceeds)`, "lld: error: local memory (81920) exceeds limit (65536) in function 'k'", "The kernel uses more shared memory than this target has. Use smaller tiles for it."},
	{`__AMDGCN_WAVEFRONT_SIZE`, "a.hip:1:1: error: use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE'", "Newer compilers no longer define this macro. Use warpSize, or an older release."},
	{`(?:undeclared identifier|unknown type name) '_*(?:hip|HIP|rocblas|ROCBLAS|miopen)|no member named '\w+' in '_*hip|'hip/\w+\.h' file not found`, "a.hip:3:9: error: no member named 'gcnArch' in 'hipDeviceProp_t'",
		"If its header is included, then this ROCm release lacks that name. Use a release that has it, or guard the code by HIP_VERSION."},
	{`include/c\+\+/\d+\S*: error: .*__host__ function`, "/usr/include/c++/15/array:219:2: error: reference to __host__ function '__glibcxx_assert_fail' in __host__ __device__ function",
		"This GCC's C++ library is too new for the compiler. Select an older one with --gcc-install-dir, or use a newer release."},
	{`unrecognized command.line option .{1,3}-(?:-offload-|fgpu-|-hip-)|language hip not recognized`, "c++: error: language hip not recognized", "GCC was given HIP's flags. Set CXX to hipcc or to ROCm's clang++."},
	{`(?i)unknown (?:command line )?argument:? '-+(?:offload-|parallel-jobs|amdgpu-)`, "clang: error: unknown argument: '--offload-compress'", "This compiler is too old for that flag, or is not AMD's. Use a release that has it, or take the flag out."},
	{`undefined (?:hidden|protected) symbol: __hip_(?:gpubin|fatbin)`, "ld.lld: error: undefined hidden symbol: __hip_gpubin_handle_0123456789abcdef",
		"Objects with relocatable device code were linked as plain ones. Link with -fgpu-rdc --hip-link, and without -flto."},
	{`(?:^|/)lld: error: undefined (?:hidden|protected) symbol`, "lld: error: undefined hidden symbol: scale(float)", "If this device function is defined in another file, compile and link with -fgpu-rdc."},
	{`R_(?:X86_64|AARCH64|PPC64)_.*recompile with -fPI[CE]`, "/usr/bin/ld: a.o: relocation R_X86_64_32 can not be used when making a PIE object; recompile with -fPIE", "Compile that object with -fPIC."},
	{`relocation (?:truncated to fit|\w+ out of range)`, "a.c:(.text+0xb): relocation truncated to fit: R_X86_64_PC32", "The output is over 2 GB. Build for fewer targets, or pass --offload-compress."},
	{`Unable to locate package (?:roc|hip|miopen|rccl)`, "E: Unable to locate package rocm-dev", "No apt source has that package. AMD's names need AMD's repository, and Debian's are of the form `librocblas-dev`."},
	{`Unable to locate package|has no installation candidate`, "E: Unable to locate package cmak", "No apt source of this distribution has that package. Check its name, and that `apt-get update` ran first."},
	{`Depends: (?:roc|hip)\S+ \(.* is to be installed`, "rocm-dev : Depends: rocm-cmake (= 0.14.0) but 5.0.0-1 is to be installed",
		"The distribution's own ROCm packages outrank AMD's. Pin AMD's repository with priority 600 in /etc/apt/preferences.d."},
	{`NO_PUBKEY|EXPKEYSIG`, "W: GPG error: NO_PUBKEY 9386B48A1A693C5C", "The repository's signing key is missing or has expired. Fetch its current key."},
	{`\(from versions: \d`, "ERROR: Could not find a version that satisfies the requirement a==1 (from versions: 2)", "The index no longer has the pinned version. Pin one of those that it lists."},
	{`(?i)(?:checksum|hash(?:es)?) (?:mismatch|was |did not match)|MATCH THE HASHES|does not match expected value`, "file DOWNLOAD HASH mismatch", "The file is not the one that was pinned. If it changed upstream, update the pinned hash."},
	{`no wheels with a matching|is not a supported wheel|requires a different Python`, "ERROR: a.whl is not a supported wheel on this platform.", "That release is not built for this platform or Python. Pin one that is, or use another index."},
	{`externally-managed-environment`, "error: externally-managed-environment", "Install into a virtual environment."},
	{`No module named '?torch'?$`, "ModuleNotFoundError: No module named 'torch'", "Install PyTorch first. If pip runs this build, also pass --no-build-isolation."},
	{`No module named `, "ModuleNotFoundError: No module named 'joblib'", "Install that module for the Python that the build runs."},
	{`detected dubious ownership`, "fatal: detected dubious ownership in repository at '/src'", "Add the folder to git's safe.directory."},
	{httpStatus + `40[13]\b|40[13]:? (?:Unauthorized|Forbidden)|could not read Username|\(publickey|pull access denied`, "curl: (22) The requested URL returned error: 403", "The server refused access. Check the address and the credentials."},
	{httpStatus + `(?:40[49]|410)\b|404:? +Not Found|manifest unknown|failed to resolve .*: not found|remote ref |not our ref|does not have a Release file`, "error: HTTP Error 404: Not Found",
		"The server no longer has this, or never had. Update the pinned version or the address."},
}

func hintPatterns() (patterns []string) {
	for _, h := range hints {
		patterns = append(patterns, h.pattern)
	}
	return patterns
}

func (m *matchers) hintFor(f *candidate) string {
	for _, match := range m.hints.Match([]byte(f.evidence)) {
		// The first hints are those for the infrastructure's failures, and only for those.
		if infrastructure := match.Pattern < 3; infrastructure == f.is(results.Network, results.OutOfMemory) && !f.is(results.TestFailure, results.CompilerCrash, results.Timeout) {
			return hints[match.Pattern].text
		}
	}
	return hintOfCause[f.cause]
}

// missing captures, by the name of the group, what a tool says that it did not find.
var missing = regexp.MustCompile(`error: '(?P<header>[^']+)' file not found|fatal error: (?P<header>\S+): No such file|` +
	`provided by "(?P<cmake>[^"]+)"|Could NOT find (?P<cmake>[\w-]+)|(?:cannot find|unable to find library) -l(?P<library>[\w+.-]+)|` +
	`(?:No package|Package|Dependency) ['"]?(?P<pkg>[\w+.-]+)['"]?(?:, required by \S+)? (?:found|was not found in the pkg-config|not found)|packages were not found: - (?P<pkg>[\w+.-]+)|` +
	`(?P<program>[^\s:]+): (?:[cC]ommand )?not found$|^(?:\S*make(?:\[\d+\])?|\S*env): ['‘]?(?P<program>[^\s:'’]+)['’]?: No such file|` +
	`FileNotFoundError: .*directory: '(?P<program>[\w+-]+)'$|Program '(?P<program>[^']+)' not found|build program corresponding to "(?P<program>Ninja)"|` +
	`The CMAKE_\w+_COMPILER: (?P<program>\S+) is not a full path|No CMAKE_(?P<program>C|CXX|Fortran)_COMPILER could be found`)

// programFor gives the usual program for CMake's name of a generator or a language.
var programFor = map[string]string{"Ninja": "ninja", "C": "gcc", "CXX": "g++", "Fortran": "gfortran"}

var missingVariable = regexp.MustCompile(`([[:alnum:]]+)_(?:INCLUDE_DIR|LIBRAR|LIB\b|DIR\b|FOUND\b)`)

func missingIn(f *candidate) (m libraries.Query) {
	if f.refusal || strings.Contains(f.evidence, "unsuitable version") || !f.is(results.CompileError, results.LinkError, results.ConfigureError) || !containsAny(f.evidence, "found", "find", "No such") {
		return m
	}
	groups := missing.FindStringSubmatch(f.evidence)
	if i := slices.IndexFunc(groups[min(1, len(groups)):], func(g string) bool { return g != "" }); i >= 0 {
		fields := map[string]*string{"header": &m.Header, "cmake": &m.CMakePackage, "pkg": &m.PkgConfig, "library": &m.Library, "program": &m.Program}
		*fields[missing.SubexpNames()[i+1]] = groups[i+1]
	}
	m.Program = cmp.Or(programFor[m.Program], m.Program)
	// A project's own Find module may go by another name than the package that its variables are for.
	if _, known := libraries.Find(m); !known && m.CMakePackage != "" {
		for _, variable := range missingVariable.FindAllStringSubmatch(f.evidence, -1) {
			if _, known := libraries.Find(libraries.Query{CMakePackage: variable[1]}); known {
				return libraries.Query{CMakePackage: variable[1]}
			}
		}
	}
	return m
}

func hintForMissing(m libraries.Query) string {
	if m == (libraries.Query{}) {
		return ""
	}
	provider, known := libraries.Find(m)
	quoted := func(packages []string) string { return "`" + strings.Join(packages, "` and `") + "`" }
	switch {
	case !known:
		return ""
	case provider.Kind != libraries.ROCmLibrary:
		return "The build does not find " + provider.Name + ". Add " + quoted(provider.Debian) + " to `packages`."
	case len(provider.Debian) == 0:
		return "The build does not find " + provider.Name + ". Add AMD's " + quoted(provider.AMD) + " to `packages`."
	}
	return "The build does not find " + provider.Name + ". Add " + quoted(provider.AMD) + " to `packages`, or with Debian's ROCm " + quoted(provider.Debian) + "."
}
