package agent

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

// caBundleFile, in the row's folder, holds the system's certificates and the user's.
const caBundleFile = "ca-bundle.pem"

// environment is the variables of a process.
type environment map[string]string

func inherited() environment {
	env := environment{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

func (e environment) list() []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		entries = append(entries, name+"="+e[name])
	}
	return entries
}

// add appends to a variable's value.
func (e environment) add(name, separator, value string) {
	if e[name] != "" {
		value = e[name] + separator + value
	}
	e[name] = value
}

func (e environment) setDefault(name, value string) { e[name] = cmp.Or(e[name], value) }

func (e environment) path() []string { return filepath.SplitList(e["PATH"]) }

// find returns the program that a shell with this environment would run; empty if there is none.
func (e environment) find(program string) string { return firstProgram(e.path(), program) }

func firstProgram(folders []string, names ...string) string {
	for _, name := range names {
		for _, dir := range folders {
			if file := filepath.Join(dir, name); filepath.IsAbs(file) && shim.IsProgram(file) {
				return file
			}
		}
	}
	return ""
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// environment returns the variables of a step. gfxmatrix's variables override the inherited ones, and the
// user's `env` overrides both.
func (r *jobRun) environment(toolchain job.Toolchain) environment {
	env := inherited()
	if toolchain.Pinned {
		// These would lead the row's hipcc into another installation.
		for _, name := range []string{"HIP_PATH", "HIP_CLANG_PATH", "HIP_ROCCLR_HOME", "HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH", "HSA_PATH", "ROCM_HOME"} {
			delete(env, name)
		}
	}
	env[shim.JobVariable] = r.Places.Scratch
	if toolchain.Root != "" {
		env["ROCM_PATH"] = toolchain.Root
	}
	if toolchain.DeviceLibraries != "" {
		env["HIP_DEVICE_LIB_PATH"] = toolchain.DeviceLibraries
	}
	if bundle := filepath.Join(r.Places.Row, caBundleFile); sameFile(bundle, bundle) {
		for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "REQUESTS_CA_BUNDLE", "CONDA_SSL_VERIFY", "CMAKE_TLS_CAINFO"} {
			env[name] = bundle
		}
	}
	if r.Attempt.Jobs > 0 {
		env["JOBS"] = strconv.Itoa(r.Attempt.Jobs)
		env.setDefault("CMAKE_BUILD_PARALLEL_LEVEL", env["JOBS"])
		env.setDefault("MAX_JOBS", env["JOBS"])
	}
	maps.Copy(env, r.Job.Variables)
	maps.Copy(env, r.Job.Env)
	env.putOnPath(toolchain)
	// The folders sort by version, so the newest CMake that was installed in the row comes last.
	if cmakes, _ := filepath.Glob(filepath.Join(r.Places.Row, "cmake-*", "bin")); len(cmakes) > 0 {
		env["PATH"] = cmakes[len(cmakes)-1] + ":" + env["PATH"]
		// Without this, CMake 4 refuses files that the image's older CMake accepts. CMake 3 ignores it.
		env.setDefault("CMAKE_POLICY_VERSION_MINIMUM", "3.5")
	}
	return env
}

// putOnPath makes the row's compiler the one that a step finds, with the smallest change to PATH that does so.
func (e environment) putOnPath(toolchain job.Toolchain) {
	compiler := cmp.Or(toolchain.Hipcc, toolchain.Clang)
	if compiler == "" {
		return
	}
	if !sameFile(e.find(filepath.Base(compiler)), compiler) {
		e["PATH"] = filepath.Dir(compiler) + ":" + e["PATH"]
	}
	if tools := filepath.Join(toolchain.Root, "bin"); !slices.Contains(e.path(), tools) {
		e.add("PATH", ":", tools)
	}
}

// shellCode assigns variables without exporting them. It is one line, so that a step keeps its line numbers.
func (e environment) shellCode() string {
	var code strings.Builder
	for _, name := range slices.Sorted(maps.Keys(e)) {
		code.WriteString(name + "=" + shim.Quote(e[name]) + "; ")
	}
	return code.String()
}
