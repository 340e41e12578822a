package analysis

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// projectMark replaces the project's root in the debug information of a job that ForAnalysis made. It
// tells the project's files from all others, and keeps the facts the same wherever the project lies.
const projectMark = "/gfxmatrix-project"

// Job is the command line of one process that clang's driver starts, from the program's name on.
type Job []string

// value returns the argument after the last use of an option, or "".
func (j Job) value(option string) string {
	for i := len(j) - 2; i >= 0; i-- {
		if j[i] == option {
			return j[i+1]
		}
	}
	return ""
}

func (j Job) has(args ...string) bool {
	return slices.ContainsFunc(j, func(arg string) bool { return slices.Contains(args, arg) })
}

// IsHalf reports whether the job compiles the host half of a HIP source, or its device half for an AMD GPU.
func (j Job) IsHalf() bool {
	return len(j) > 1 && j[1] == "-cc1" && j.value("-x") == "hip" && j.has("-emit-obj", "-emit-llvm-bc", "-emit-llvm", "-emit-llvm-only", "-S") &&
		(j.IsDevice() || !j.has("-fcuda-is-device"))
}

// IsDevice reports whether the job compiles for an AMD GPU.
func (j Job) IsDevice() bool { return strings.HasPrefix(j.value("-triple"), "amdgcn-") }

// Source returns the file that the job compiles, as its command line names it.
func (j Job) Source() string { return j[len(j)-1] }

func (j Job) optimizes() bool {
	for _, arg := range slices.Backward(j) {
		if strings.HasPrefix(arg, "-O") {
			return arg != "-O0"
		}
	}
	return false
}

// printsIR reports whether the build has its own use for the options with which LLVM prints IR.
func (j Job) printsIR() bool {
	return slices.ContainsFunc(j, isPrintOption)
}

func isPrintOption(arg string) bool {
	return hasPrefix(strings.TrimLeft(arg, "-"), "print-before", "print-after", "print-changed", "filter-print-funcs", "ir-dump-directory")
}

// printOption returns the option that has LLVM print the module once, after the optimizer. It names a pass
// that does nothing of note, and that runs once and late in the job's pipeline. Printing changes no output.
//
// toFolder says that the module can go to a file. Before clang 19, and from the backend, it can only go
// to standard error.
func (j Job) printOption() (option string, toFolder bool) {
	major, _, _ := strings.Cut(path.Base(j.value("-resource-dir")), ".")
	version, _ := strconv.Atoi(major) // Standard error works with any version.
	switch toFolder = version >= 19; {
	case !j.optimizes() && j.IsDevice() && j.has("-emit-obj", "-S"):
		// The AMDGPU backend runs always-inline a second time.
		return "-print-before=pre-isel-intrinsic-lowering", false
	case !j.optimizes():
		return "-print-after=always-inline", toFolder
	case j.has("-flto=thin"):
		return "-print-after=name-anon-globals", toFolder
	}
	return "-print-after=constmerge", toFolder
}

// ForAnalysis returns a job that compiles the same half with source lines, and writes no file. root is
// the project's folder, and dir the job's working directory.
func (j Job) ForAnalysis(root, dir string) Job {
	// These options, with the value that follows each, name files to write or say what goes into them.
	outputs := []string{
		"-o", "-dependency-file", "-MT", "-opt-record-file", "-opt-record-format", "-opt-record-passes", "-split-dwarf-file", "-split-dwarf-output",
		"-serialize-diagnostic-file", "-coverage-notes-file", "-coverage-data-file", "-stack-usage-file", "-header-include-file", "-dumpdir",
	}
	quiet := Job{j[0]}
	for i := 1; i < len(j)-1; i++ {
		switch arg := j[i]; {
		case slices.Contains(outputs, arg), arg == "-mllvm" && isPrintOption(j[i+1]):
			i++
		case arg == "-fcuda-include-gpubinary":
			quiet, i = append(quiet, arg, "/dev/null"), i+1
		case strings.HasPrefix(arg, "-cuid="):
			// The id differs between targets, which share the host half.
			quiet = append(quiet, "-cuid=gfxmatrix")
		case !hasPrefix(arg, "-emit-", "-ftime-", "-stats-file=", "-coverage-", "-fthin-link-bitcode=", "-fdebug-prefix-map=", "-fdebug-compilation-dir=",
			"-debug-info-", "-fsanitize", "-fprofile-instrument", "-fcoverage-mapping") && !slices.Contains([]string{"-S", "-v", "-H", "-MP"}, arg):
			quiet = append(quiet, arg)
		}
	}
	return append(quiet, "-emit-llvm-only", "-w", "-debug-info-kind=line-tables-only", "-fdebug-compilation-dir="+dir,
		"-fdebug-prefix-map="+root+"="+projectMark, j.Source())
}

// hasLines reports whether ForAnalysis made the job.
func (j Job) hasLines() bool {
	return slices.ContainsFunc(j, func(arg string) bool { return strings.HasSuffix(arg, "="+projectMark) })
}

// locate returns the innermost of the frames that lies in the project.
func locate(frames []ir.Frame) facts.Position {
	for _, frame := range frames {
		if file, inProject := strings.CutPrefix(path.Clean(frame.File), projectMark+"/"); inProject && frame.Line > 0 {
			return facts.Position{File: file, Line: frame.Line, Column: frame.Column}
		}
	}
	return facts.Position{}
}
