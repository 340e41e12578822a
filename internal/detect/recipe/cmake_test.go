package recipe

import (
	"strings"
	"testing"
)

const switchedOff = `project(a CXX)
option(APP_HIP_GRAPHS "" OFF)
option(APP_HIP "" OFF)
if(APP_HIP)
  enable_language(HIP)
endif()
`

// subproject compiles its HIP in code that the simulation does not follow.
const subproject = `option(A_HIP "" OFF)
set(A_HIP_ARCH gfx906 CACHE STRING "")
set(A_SUPPORTED_ARCHS gfx906 CACHE STRING "")
if(A_HIP)
  ExternalProject_Add(gpu SOURCE_DIR gpu CMAKE_ARGS -DARCH=${A_HIP_ARCH})
endif()
`

func TestCMakeSwitch(t *testing.T) {
	expectChoices(t, map[string]example{
		"an option": {project: files{lists: switchedOff}, want: "cmake -DAPP_HIP=ON"},
		"a name that a function puts together": {project: files{
			lists: `option(APP_ROCM "" OFF)
				function(backend name)
				  string(TOUPPER "app_${name}" switch)
				  if(${switch})
				    add_subdirectory(${name})
				  endif()
				endfunction()
				backend(rocm)`,
			"rocm/" + lists: "enable_language(HIP)",
		}, want: "cmake -DAPP_ROCM=ON"},
		"one of a list of values": {project: files{
			lists: `set(KNOWN serial hip)
				if(NOT FLAVOUR IN_LIST KNOWN)
				  message(FATAL_ERROR "choose")
				endif()
				add_executable(a ${FLAVOUR}.cpp)`,
			"hip.cpp": kernel,
		}, want: "cmake -DFLAVOUR=hip CXX=hipcc"},
		"a value that is folded first": {project: files{lists: `set(BACKEND none CACHE STRING "")
			string(TOUPPER ${BACKEND} upper)
			if(upper STREQUAL ROCM)
			  enable_language(HIP)
			endif()`}, want: "cmake -DBACKEND=rocm"},
		"any name": {project: files{lists: "option(FAST \"\" OFF)\noption(PLAIN \"\" ON)\nif(NOT PLAIN)\nenable_language(HIP)\nendif()"}, want: "cmake -DPLAIN=OFF"},
		"a number": {project: files{lists: `set(KIND 0 CACHE STRING "0 - CPU, 3 - HIP")
			if(${KIND} EQUAL 3)
			  enable_language(HIP)
			endif()`}, want: "cmake -DKIND=3"},
		"two steps": {project: files{lists: `option(USE_GPU "" OFF)
			if(USE_GPU)
			  set(LANG CUDA CACHE STRING "CUDA or HIP")
			  enable_language(${LANG})
			endif()`}, want: "cmake -DUSE_GPU=ON -DLANG=HIP"},
		"CUDA is on": {project: files{lists: switchedOff + "option(APP_CUDA \"\" ON)\nif(APP_CUDA)\nenable_language(CUDA)\nendif()"},
			want: "cmake -DAPP_HIP=ON -DAPP_CUDA=OFF"},
		"only a macro shows it": {project: files{lists: "option(USE_HIP \"\" OFF)\nif(USE_HIP)\nadd_definitions(-DHIP)\nendif()\nadd_library(a a.cpp)"},
			want: "cmake -DUSE_HIP=ON CXX=hipcc"},
		"a library of headers": {project: files{
			lists: "project(a HIP)\nadd_library(a INTERFACE)\noption(BUILD_EXAMPLES \"\" OFF)\nif(BUILD_EXAMPLES)\nadd_executable(b b.hip)\nendif()", "b.hip": "",
		}, want: "cmake -DBUILD_EXAMPLES=ON"},
	})
}

func TestCMakeProjectThatBuildsKeepsItsCommand(t *testing.T) {
	expectChoices(t, map[string]example{
		"HIP is on":       {project: files{lists: "project(a HIP)\noption(MORE_HIP \"\" OFF)\nif(MORE_HIP)\nadd_library(b b.hip)\nendif()", "b.hip": ""}, want: "cmake"},
		"before make":     {project: files{lists: "project(a HIP)", "Makefile": "a:\n\thipcc a.hip"}, want: "cmake"},
		"it finds HIP":    {project: files{lists: "check_language(HIP)\noption(USE_HIP \"\" ${CMAKE_HIP_COMPILER})\nif(USE_HIP)\nenable_language(HIP)\nendif()"}, want: "cmake"},
		"it may find HIP": {project: files{lists: "execute_process(COMMAND probe OUTPUT_VARIABLE has)\nif(has OR USE_HIP)\nenable_language(HIP)\nendif()"}, want: "cmake"},
		"the user's on":   {files{lists: switchedOff}, withArgs("-D", "APP_HIP:BOOL=1"), "cmake -D APP_HIP:BOOL=1"},
		"the user's off":  {files{lists: switchedOff}, withArgs("-DAPP_HIP=OFF"), "cmake -DAPP_HIP=OFF"},
		"a cache file":    {files{lists: switchedOff}, withArgs("-C", "hip.cmake"), "cmake -C hip.cmake"},
		"unverified":      {files{lists: switchedOff}, Request{MayLackDeviceCode: true}, "cmake"},
		"on by env": {files{lists: "option(USE_HIP \"\" $ENV{GPU})\nif(USE_HIP)\nenable_language(HIP)\nendif()"},
			Request{Env: map[string]string{"GPU": Varies}}, "cmake"},
		"an optional target": {project: files{lists: "project(a HIP)\nif(HIP_ARCH)\nset(CMAKE_HIP_ARCHITECTURES ${HIP_ARCH})\nendif()"}, want: "cmake"},
	})
}

func TestCMakeCompiler(t *testing.T) {
	expectChoices(t, map[string]example{
		"HIP's package":     {project: files{lists: "project(HIP CXX)\nfind_package(hip REQUIRED)"}, want: "cmake CXX=hipcc"},
		"in a subfolder":    {project: files{lists: "add_subdirectory(src)", "src/" + lists: "find_package(HIP)"}, want: "cmake CXX=hipcc"},
		"the user's own":    {files{lists: "find_package(hip)"}, withArgs("-DCMAKE_CXX_COMPILER=c++"), "cmake CXX=c++"},
		"the HIP language":  {project: files{lists: "find_package(hip)\ninclude(gpu.cmake)", "gpu.cmake": "enable_language(HIP)"}, want: "cmake"},
		"only a comment":    {project: files{lists: "# find_package(hip)\n#[[\nfind_package(hip)]]"}, want: "cmake"},
		"HIP in a header":   {project: files{lists: "add_executable(a src/a.cpp)", "src/a.cpp": `#include "a.h"`, "include/a.h": "#ifndef A\n#define A\n" + kernel + "#endif"}, want: "cmake CXX=hipcc"},
		"HIP under an #if":  {project: files{lists: "add_executable(a a.cpp)", "a.cpp": "#ifdef GPU\n" + kernel + "#endif"}, want: "cmake"},
		"it calls hipcc":    {project: files{lists: "add_executable(a a.cpp)\nadd_custom_command(OUTPUT k.o COMMAND hipcc k.hip)", "a.cpp": kernel}, want: "cmake"},
		"C++ links device":  {project: files{lists: "project(a HIP)\ntarget_link_libraries(i INTERFACE hip::device)\nadd_library(a a.cpp)\ntarget_link_libraries(a i)"}, want: "cmake CXX=hipcc"},
		"HIP links device":  {project: files{lists: "project(a HIP)\nadd_library(a a.hip)\ntarget_link_libraries(a PRIVATE hip::device)\nadd_library(b b.cpp)\ntarget_link_libraries(b a)"}, want: "cmake"},
		"C++ is told -xhip": {project: files{lists: "add_compile_options(-x hip)"}, want: "cmake CXX=hipcc"},
		"FindHIP's own":     {project: files{lists: "find_package(HIP)\nhip_add_executable(a a.cpp)", "a.cpp": kernel}, want: "cmake"},
		"a project within":  {project: files{lists: subproject}, want: `cmake -DA_HIP=ON -DA_HIP_ARCH="$GPU_TARGETS"`},
		"hipcc in /opt": {project: files{lists: "set(ROCM_DIR /opt/rocm CACHE PATH \"\")\nset(CMAKE_CXX_COMPILER ${ROCM_DIR}/bin/hipcc)"},
			want: `cmake -DROCM_DIR="$ROCM_PATH"`},
		"HIP_PATH in /opt": {project: files{lists: "if(NOT DEFINED ENV{HIP_PATH})\nset(ENV{HIP_PATH} /opt/rocm/hip)\nendif()\nfind_package(hip)"},
			want: `HIP_PATH="$ROCM_PATH" cmake CXX=hipcc`},
	})
}

func TestCMakeTarget(t *testing.T) {
	const perTarget = "project(a HIP)\nforeach(t GFX90A GFX1100)\noption(ARCH_${t} \"\" OFF)\nendforeach()"
	expectChoices(t, map[string]example{
		"its own option": {project: files{lists: "set(CHIP gfx906 CACHE STRING \"\")\nset(CMAKE_HIP_ARCHITECTURES ${CHIP})\nproject(a HIP)"},
			want: `cmake -DCHIP="$GPU_TARGETS"`},
		"without the gfx": {project: files{lists: "project(a HIP)\nset(GPU_ARCH 90a CACHE STRING \"\")\nset(CMAKE_HIP_FLAGS --offload-arch=gfx${GPU_ARCH})"},
			want: `cmake -DGPU_ARCH="${GFX#gfx}"`},
		"a required one": {project: files{lists: "project(a HIP)\nif(NOT AMD_ARCH)\nmessage(FATAL_ERROR no)\nendif()\nset(GPU_TARGETS ${AMD_ARCH})"},
			want: `cmake -DAMD_ARCH="$GPU_TARGETS"`},
		"one for each target": {project: files{lists: perTarget}, want: `cmake "-DARCH_${GFX_PROCESSOR^^}=ON"`},
		"the user's own":      {files{lists: perTarget}, withArgs("-DARCH_GFX90A=ON"), "cmake -DARCH_GFX90A=ON"},
	})
}

func TestHIPThatIsLeftOffIsMentioned(t *testing.T) {
	got, err := files{lists: switchedOff}.chosen(Request{MayLackDeviceCode: true})
	const want = "HIP is off, and is left so since verify is not always. -DAPP_HIP=ON turns HIP on (CMakeLists.txt:3)."
	if err != nil || len(got.Reasons) != 1 || got.Reasons[0] != want {
		t.Errorf("got %q (%v), want %q", got.Reasons, err, want)
	}
}

func withPresets(presets string) files {
	return files{
		lists:               switchedOff,
		"CMakePresets.json": `{"version": 6, "include": ["cmake/base.json"], "configurePresets": [` + presets + `]}`,
		"cmake/base.json": `{"configurePresets": [
			{"name": "hip", "hidden": true, "binaryDir": "${sourceDir}/out/${presetName}", "cacheVariables": {"APP_HIP": {"type": "BOOL", "value": true}}},
			{"name": "off", "hidden": true, "inherits": "off", "cacheVariables": {"APP_HIP": "OFF"}},
			{"name": "other", "hidden": true, "condition": {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"}}]}`,
	}
}

func TestPresets(t *testing.T) {
	const usual = `{"name": "default"}, {"name": "gpu-debug", "inherits": "hip"}, {"name": "gpu", "inherits": ["hip", "off"]}, {"name": "rocm", "inherits": ["other", "hip"]}`
	const fixed = `{"name": "gpu", "inherits": "hip", "cacheVariables": {"CHIP": "gfx906", "GPU_TARGETS": "gfx906", "CMAKE_HIP_COMPILER": "$env{ROCM_PATH}/llvm/bin/clang++"}}`
	expectChoices(t, map[string]example{
		"plainly the HIP build":  {project: withPresets(usual), want: "cmake --preset gpu -B build"},
		"named":                  {withPresets(usual), Request{Preset: "gpu-debug"}, "cmake --preset gpu-debug -B out/gpu-debug"},
		"named, with HIP off":    {withPresets(usual), Request{Preset: "default"}, "cmake --preset default -B build -DAPP_HIP=ON"},
		"none is wanted":         {withPresets(usual), Request{Preset: NoPreset}, "cmake -DAPP_HIP=ON"},
		"the user has arguments": {withPresets(usual), withArgs("-DA=b"), "cmake -DAPP_HIP=ON -DA=b"},
		"two that may be it":     {project: withPresets(`{"name": "site-a", "inherits": "hip"}, {"name": "site-b", "inherits": "hip"}`), want: "cmake -DAPP_HIP=ON"},
		"for another GPU":        {project: withPresets(`{"name": "hip-nvidia", "inherits": "hip"}`), want: "cmake -DAPP_HIP=ON"},
		"a broken file":          {project: withPresets(`{`), want: "cmake -DAPP_HIP=ON"},
		"for its author's machine": {project: withPresets(fixed),
			want: `cmake --preset gpu -B build -DCHIP="$GPU_TARGETS" -DCMAKE_HIP_COMPILER="${ROCM_CLANG:-clang++}"`},
	})
}

func TestFallbacks(t *testing.T) {
	const noHipcc, hipcc = "without hipcc as the C++ compiler", "with hipcc as the C++ compiler"
	for name, c := range map[string]struct {
		project files
		request Request
		// A + marks a fallback that is also tried after an error in compiling.
		want string
	}{
		"hipcc was a guess":   {project: files{lists: "find_package(hip)"}, want: noHipcc + "+"},
		"hipcc is needed":     {project: files{lists: "add_library(a a.cpp)", "a.cpp": kernel}},
		"the user's compiler": {project: files{lists: "find_package(hip)"}, request: withArgs("-DCMAKE_CXX_COMPILER=g++")},
		"the project's":       {project: files{lists: "set(CMAKE_CXX_COMPILER hipcc)\nfind_package(hip)"}},
		"CUDA is on":          {project: files{lists: "project(a HIP)\noption(USE_CUDA \"\" ON)"}, want: hipcc + "; with -DUSE_CUDA=OFF"},
		"a project within":    {project: files{lists: subproject}, want: hipcc + "+; without the project's own option for the target"},
		"a preset":            {project: withPresets(`{"name": "gpu", "inherits": "hip"}`), want: "without the preset gpu; " + hipcc},
		"no HIP":              {project: files{lists: "project(a C)"}},
	} {
		chosen, err := c.project.chosen(c.request)
		var got []string
		for _, f := range chosen.Fallbacks {
			if f.Build == chosen.Build || strings.Contains(chosen.Build, "A_HIP=ON") != strings.Contains(f.Build, "A_HIP=ON") {
				t.Errorf("%s: the fallback %s is %s", name, f.Change, f.Build)
			}
			got = append(got, f.Change+map[bool]string{true: "+"}[f.AfterCompiling])
		}
		if err != nil || strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.want)
		}
	}
}
