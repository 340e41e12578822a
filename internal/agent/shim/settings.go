// Package shim intercepts the calls of a row's compilers, linkers and GPU tools. A shim is a short script
// that calls the agent. The agent runs the real program with the same arguments and records the result,
// so the build notices no difference.
package shim

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cache"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

const (
	// JobVariable holds the job's scratch folder. It also identifies the job's processes.
	JobVariable = "GFXMATRIX_JOB"
	// nestedVariable is set for a compiler that a shim runs, so that the programs it starts are not recorded again.
	nestedVariable = "GFXMATRIX_NESTED"

	settingsFile = "settings.json"
	layoutFile   = "shims.json"
)

// Settings tell the shims about the step that is running.
type Settings struct {
	job.Cell
	// SimulateGPU makes the tools that list GPUs answer with the cell's targets.
	SimulateGPU bool
	// Cache.Dir is empty if there is no compiler cache.
	Cache cache.Settings
	// Analyzer is Cache.Analyzer for the commands whose facts are wanted. It is empty if none are.
	Analyzer string
	// Row is the row's folder. Crashes is the folder in which to save what a crash's reproducer needs.
	Row, Crashes string
	// DeviceCode is the folder in which to save the device code of each compile. It is empty outside the build step.
	DeviceCode string
}

// layout says where a row's shims are. In a container, where they take the place of the real programs,
// Mirrors, ClangFolder and Launcher are empty.
type layout struct {
	// GPUTools is a folder with a shim for each tool that lists GPUs.
	GPUTools string
	// Mirrors maps a folder on PATH to the one with the shims of its compilers.
	Mirrors map[string]string
	// ClangFolder is the HIP_CLANG_PATH that leads hipcc to a shim. It is empty if hipcc ignores that variable.
	ClangFolder string
	// Launcher is the shim for a compiler that CMake calls by its full path.
	Launcher string
	// EnumeratorListsCPU says that the row's own rocm_agent_enumerator prints CPUAgent first.
	EnumeratorListsCPU bool
}

// Activate saves the settings for the shims, and changes env so that a step's calls reach them. Of the
// variables in userEnv, it changes only PATH.
func Activate(settings Settings, scratch string, env, userEnv map[string]string) error {
	l, err := readJSON[layout](filepath.Join(settings.Row, layoutFile))
	if err != nil {
		return err
	}
	set := func(name, value string) {
		if _, own := userEnv[name]; !own && value != "" {
			env[name] = value
		}
	}
	var path []string
	for _, dir := range filepath.SplitList(env["PATH"]) {
		if mirror, found := l.Mirrors[dir]; found {
			path = append(path, mirror)
		}
		path = append(path, dir)
	}
	installed := l.Launcher != ""
	if installed {
		set("HIP_CLANG_PATH", l.ClangFolder)
		set(clangLogSwitch, "1")
		set(clangLogVariable, filepath.Join(scratch, clangLogFile))
		for _, language := range []string{"C", "CXX", "HIP"} {
			name := "CMAKE_" + language + "_COMPILER_LAUNCHER"
			set(name, cmp.Or(env[name], l.Launcher))
		}
	}
	switch {
	case !settings.SimulateGPU:
	case installed:
		// The real tools cannot be replaced here, so each way of finding one leads to ours: PATH, clang's
		// own search, CMake's find_program, and the enumerator's file of targets.
		path = slices.Insert(path, 0, l.GPUTools)
		for _, name := range []string{"COMPILER_PATH", "CMAKE_PROGRAM_PATH"} {
			set(name, strings.TrimSuffix(l.GPUTools+":"+env[name], ":"))
		}
		targets := filepath.Join(scratch, "targets")
		set("ROCM_TARGET_LST", targets)
		err = os.WriteFile(targets, []byte(targetLines(settings.Targets)), 0o644)
	default:
		path = append(path, l.GPUTools)
	}
	env["PATH"] = strings.Join(path, ":")
	return errors.Join(err, writeJSON(filepath.Join(scratch, settingsFile), settings))
}

// load returns the running step's settings and the job's scratch folder. Outside a cell there are none.
func load() (settings Settings, scratch string, inCell bool) {
	scratch = cmp.Or(os.Getenv(JobVariable), job.ContainerScratch)
	settings, err := readJSON[Settings](filepath.Join(scratch, settingsFile))
	return settings, scratch, err == nil
}

func readJSON[T any](name string) (value T, err error) {
	content, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(content, &value)
	}
	return value, err
}

func writeJSON[T any](name string, value T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o644)
}

// Quote quotes a text as one word of shell code.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// IsProgram reports whether there is an executable file at a path.
func IsProgram(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Mode()&fs.FileMode(0o111) != 0
}

// Bypass returns an environment in which the shims only pass a command on, and record nothing.
func Bypass(env []string) []string { return append(slices.Clone(env), nestedVariable+"=1") }
