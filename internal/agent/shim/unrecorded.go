package shim

import (
	"os"
	"path/filepath"
	"strings"
)

// On an installed toolchain, a build that calls clang by its full path goes past the shims. These
// variables make such a clang log each file that it writes, so that its code can be told from code
// that the build only copied.
const (
	clangLogSwitch   = "CC_PRINT_PROC_STAT"
	clangLogVariable = "CC_PRINT_PROC_STAT_FILE"
	clangLogFile     = "unrecorded.csv"
)

// stopClangLog turns the log off for a command that gets a record.
func stopClangLog(scratch string) {
	if os.Getenv(clangLogVariable) == filepath.Join(scratch, clangLogFile) {
		os.Unsetenv(clangLogSwitch)
		os.Unsetenv(clangLogVariable)
	}
}

// UnrecordedOutputs returns the base names of the files that clang wrote in such commands.
func UnrecordedOutputs(scratch string) map[string]bool {
	content, _ := os.ReadFile(filepath.Join(scratch, clangLogFile))
	return unrecordedOutputs(string(content))
}

// unrecordedOutputs reads lines such as `"clang-17","a.o",81,60,52000`. It returns nothing if no line
// shows a compile for a GPU, since a link alone may have been given prebuilt code.
func unrecordedOutputs(log string) map[string]bool {
	if !strings.Contains(log, "-gfx") && !strings.Contains(log, "amdgcn") && !strings.Contains(log, "offload") {
		return nil
	}
	names := map[string]bool{}
	for line := range strings.Lines(log) {
		if fields := strings.Split(line, ","); len(fields) > 1 {
			names[filepath.Base(strings.Trim(fields[1], `"`))] = true
		}
	}
	return names
}
