// Package advice suggests a fix for a build that fails because of how it is set up: HIP is off, g++ was
// given HIP code, the target or a program's path is hard-coded, or the build runs what it built.
package advice

import (
	"os"
	"path"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// Input is a failure of a cell's build step, with what is known of that build.
type Input struct {
	// Source is the project's folder on this machine, and Workdir is relative to it.
	Source, Workdir string
	// Build is the cell's build command. DefaultBuild says that gfxmatrix chose it.
	Build        string
	DefaultBuild bool
	// Target is the cell's.
	Target string
	// Commands are the records of the build's compiles and links.
	Commands []job.Command
	// Found holds the targets that were built in place of the cell's, and DefaultTarget says that the
	// compiler chose them. File is the one that they were built from; it is empty for the whole build.
	Found         []string
	DefaultTarget bool
	File          string
	Failure       results.Failure
	// Command is the compiler command that failed, or nil.
	Command *job.Command
	// Log is the build's output, or its end.
	Log string
}

type adviser struct {
	Input
	files *tree.Tree
}

// For returns a better hint than the failure's own, or "". It may also return the line to change,
// relative to Source. It reads the project, and is safe for concurrent use.
func For(in Input) (hint string, location *results.Location) {
	root, err := os.OpenRoot(in.Source)
	if err != nil {
		return "", nil
	}
	defer root.Close()
	in.Workdir = path.Clean(in.Workdir)
	a := adviser{in, tree.New(root.FS())}
	switch cause := in.Failure.Cause; {
	case cause == results.WrongTarget && len(in.Found) == 0:
		return a.noDeviceCode(), nil
	case cause == results.WrongTarget:
		return a.hardCodedTarget(in.Found)
	case cause == results.UnsupportedTarget && in.Command != nil:
		return a.hardCodedTarget(in.Command.Targets)
	case cause.Status() != results.Fail:
		return "", nil
	}
	if hint := a.hostCompiler(); hint != "" {
		return hint, nil
	}
	if hint, at := a.absentProgram(); hint != "" {
		return hint, at
	}
	return a.runsWhatItBuilt()
}

// callOf returns the build's first call of one of the programs, or nil.
func (a adviser) callOf(programs ...string) *shell.Command {
	commands, _ := shell.Commands(a.Build) // The commands before a mistake are enough for a hint.
	for _, c := range commands {
		if len(c.Words) > 0 && slices.Contains(programs, path.Base(c.Words[0])) {
			return &c
		}
	}
	return nil
}

// isCMake reports whether the build configures a CMake project.
func (a adviser) isCMake() bool {
	return a.callOf("cmake") != nil && a.files.HasFile(path.Join(a.Workdir, cmake.ListsFile))
}

func locationOf(at tree.Place) *results.Location {
	return &results.Location{File: at.File, Line: at.Line}
}

// compiled counts the sources that the build compiled for a GPU, and those that it compiled for the host alone.
func (a adviser) compiled() (device, host int) {
	for _, command := range a.Commands {
		for _, source := range command.Sources {
			switch {
			case command.Trial:
			case source.Device:
				device++
			default:
				host++
			}
		}
	}
	return device, host
}
