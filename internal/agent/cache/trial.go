package cache

import (
	"path/filepath"
	"strings"
)

// trial holds the random names that CMake gives a try_compile. Keys have markers in their place, so that
// the trial is found in the cache when the next cell configures. Both are empty for any other command.
type trial struct {
	// folder is the name of the trial's own folder, such as TryCompile-Xa3bC9. CMake before 3.25 has none.
	folder string
	// target is such as cmTC_4f2a1.
	target string
}

func trialOf(cwd, output string) trial {
	var t trial
	if !strings.Contains(cwd, "/CMakeFiles/CMakeScratch/") && !strings.Contains(cwd, "/CMakeFiles/CMakeTmp") {
		return t
	}
	if name := filepath.Base(cwd); strings.HasPrefix(name, "TryCompile-") {
		t.folder = name
	}
	for name := range strings.SplitSeq(output, "/") {
		if target, found := strings.CutSuffix(name, ".dir"); found && strings.HasPrefix(target, "cmTC_") {
			t.target = target
		}
	}
	return t
}

// isCompilerIdentification reports whether CMake runs a command in this folder to learn which compiler it has.
func isCompilerIdentification(cwd string) bool {
	return strings.Contains(cwd, "/CMakeFiles/") && strings.HasPrefix(filepath.Base(cwd), "CompilerId")
}
