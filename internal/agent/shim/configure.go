package shim

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// runsUnderConfigure reports whether a configure script or CMake's configure step started this process.
// Both compile programs just to see whether that works, and may take them from the project's own files.
func runsUnderConfigure() bool {
	for pid := strconv.Itoa(os.Getppid()); pid != "" && pid != "0"; pid = parentOf(pid) {
		content, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		args := strings.Split(string(content), "\x00")
		if slices.Contains(args, job.CommandRun) {
			break
		}
		if isConfigure(args) {
			return true
		}
	}
	return false
}

func isConfigure(args []string) bool {
	program := filepath.Base(args[0])
	if program == "cmake" || program == "cmake3" {
		return !slices.ContainsFunc(args, func(arg string) bool {
			return slices.Contains([]string{"--build", "--install", "--workflow", "-E", "-P"}, arg)
		})
	}
	// A script shows as its interpreter, followed by its own name.
	isInterpreter := strings.HasSuffix(program, "sh") || strings.HasPrefix(program, "python") || program == "perl"
	if isInterpreter && len(args) > 1 {
		program = filepath.Base(args[1])
	}
	return strings.TrimSuffix(program, filepath.Ext(program)) == "configure"
}

// parentOf returns the id of a process's parent, or "" if that cannot be read.
func parentOf(pid string) string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	// The fields are the id, the name in parentheses, the state and the parent. The name may hold anything.
	if fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:])); len(fields) > 1 {
		return fields[1]
	}
	return ""
}
