package job

import "github.com/gfxmatrix/gfxmatrix/internal/agent/facts"

// Command is the record of one call of a compiler or a linker. The tests that CMake, Meson and
// Autoconf run in their own scratch folders get no record.
type Command struct {
	// Args starts with the program's full path. They are the final ones, after hipcc has added its own.
	// A command that succeeded and printed nothing has none, which keeps a large build's report small.
	Args []string `json:",omitempty"`
	Dir  string
	// Output is what the command wrote to its standard error: all of it, or else its start and its end.
	Output string `json:",omitempty"`
	// OutputCut says that the middle of Output was left out.
	OutputCut bool `json:",omitempty"`
	Exit      Exit `json:",omitzero"`

	// Sources are the files that it compiles to code. A link and a run of the preprocessor have none.
	Sources []Source `json:",omitempty"`
	// Source is the one file that it reads, as a full path. It is empty for a link, or for several files.
	Source string `json:",omitempty"`
	// Targets are the GPU targets that its arguments name. With none, the compiler takes its default.
	Targets []string `json:",omitempty"`
	// Linked is the full path of the program or library that it links, if it is a link.
	Linked string `json:",omitempty"`
	// InputCode holds the digests of the device code in the objects and libraries that a command
	// links together with its sources. That part of its output is not its own work.
	InputCode []string `json:",omitempty"`

	// Trial says that the build only wants to know whether the command works: it runs while the
	// build is being configured, or its output goes to /dev/null.
	Trial bool `json:",omitempty"`
	// Crash names the folder under CrashFolder with what a reproducer needs; empty if there is none.
	Crash string `json:",omitempty"`

	// Experiments are the runs of a failed command with flags that might cure its errors.
	Experiments []Experiment `json:",omitempty"`
	// Located holds the errors of a run with line tables, which gives those of the backend a position.
	Located string `json:",omitempty"`
}

// Experiment is a run of a failed command with more flags.
type Experiment struct {
	Flags  []string
	Passed bool `json:",omitempty"`
	// Output holds the lines of its errors.
	Output string `json:",omitempty"`
}

// Source is a file that a command compiles, and what came of it.
type Source struct {
	// Path is a full path.
	Path string
	// Device says that it is compiled for a GPU.
	Device bool `json:",omitempty"`
	// Object is the full path of the file that holds its device code. Code is the digest of that
	// code as the compiler left it. Both are empty if the compile failed or made no device code.
	Object string `json:",omitempty"`
	Code   string `json:",omitempty"`
	// Assembly says that the command stops at assembly text, which a later command may turn into code.
	Assembly bool `json:",omitempty"`
	// Facts is what the compiler's IR says of a HIP source. It is nil if the job asks for no facts.
	Facts *facts.Unit `json:",omitempty"`
}

// Counts reports whether the command is part of the build proper, and succeeded.
func (c *Command) Counts() bool { return !c.Trial && !c.Exit.Failed() }

// SourceFacts returns the facts of the HIP sources that the build step compiled.
func (r *Report) SourceFacts() []facts.Unit {
	var units []facts.Unit
	for _, step := range r.Steps {
		for _, command := range step.Commands {
			for _, source := range command.Sources {
				if source.Facts != nil {
					units = append(units, *source.Facts)
				}
			}
		}
	}
	return units
}
