// Package cmdline reads the command lines of gcc, clang, hipcc and linkers, and their response files.
package cmdline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Mode says how far a command takes its sources.
type Mode string

// The modes of a command.
const (
	Link       Mode = "link"       // compiles any sources, and links
	Compile    Mode = "compile"    // -c: makes objects, or a precompiled header
	Assemble   Mode = "assemble"   // -S: makes assembly text
	Preprocess Mode = "preprocess" // -E, -M, -fsyntax-only: reads the sources, and makes no code
	Query      Mode = "query"      // --version, -print-*, -###: only prints something about the compiler
)

// modesByPrecedence lists the modes so that a command with options for several gets the last.
var modesByPrecedence = []Mode{Link, Compile, Assemble, Preprocess, Query}

var modeOptions = map[string]Mode{"-c": Compile, "-S": Assemble, "-E": Preprocess, "-M": Preprocess, "-MM": Preprocess, "-fsyntax-only": Preprocess}

// Source is a file that a command compiles.
type Source struct {
	// Path is a full path.
	Path string
	// Language is spelled as for -x: "hip", "c++", "c".
	Language string
	// Device says that the file is compiled for a GPU: as HIP, with OpenMP offloading, or for the
	// amdgcn triple as OpenCL is. It is false in a command that is HostOnly.
	Device bool
}

// Command is what a command line asks for.
type Command struct {
	// Arguments are all that follow the program's name, with response files expanded.
	Arguments []Argument
	Mode      Mode
	// Sources do not include standard input.
	Sources []Source
	// Inputs are the full paths of the objects, archives and libraries that are named as files.
	Inputs []string
	// Output is the full path of -o. It is empty without -o, and "-" for standard output.
	Output string
	// Targets are the GPU targets that the command names, each once, less those of --no-offload-arch.
	Targets []string
	// Stdin says that the command compiles its standard input.
	Stdin bool
	// HostOnly and DeviceOnly say that the command compiles just one side of its HIP sources.
	HostOnly, DeviceOnly bool
}

// Parse reads a command line. args start with the program, and dir is the command's working directory.
func Parse(args []string, dir string) Command {
	c := Command{Mode: Link}
	if len(args) > 0 {
		c.Arguments = Group(slices.Concat(args[:1], Expand(args[1:], dir)))
	}
	for _, a := range c.Arguments {
		if a.Kind == File {
			c.addFile(a, dir)
		} else {
			c.addOption(a, dir)
		}
	}
	isNotHeader := func(s Source) bool { return !strings.HasSuffix(s.Language, "-header") }
	switch {
	case !c.Has("-l", "-Wl,", "-Xlinker") && !slices.ContainsFunc(c.Arguments, func(a Argument) bool { return a.Kind == File }):
		c.Mode = Query
	case len(c.Sources) > 0 && !slices.ContainsFunc(c.Sources, isNotHeader):
		c.stopAt(Compile)
	}
	c.findTargets()
	c.markDeviceSources()
	return c
}

// Has reports whether the command has an option of one of these names.
func (c *Command) Has(names ...string) bool {
	return slices.ContainsFunc(c.Arguments, func(a Argument) bool { return slices.Contains(names, a.Name) })
}

// Value returns the value of the last option of that name, or "".
func (c *Command) Value(name string) string {
	for _, a := range slices.Backward(c.Arguments) {
		if a.Name == name {
			return a.Value
		}
	}
	return ""
}

// Words returns the arguments after the program's name, with response files expanded.
func (c *Command) Words() []string {
	words := make([]string, 0, len(c.Arguments))
	for _, a := range c.Arguments {
		words = append(words, a.Words...)
	}
	return words
}

// addFile checks that a file with an unusual name exists, since the word may be the value of an option
// that this package does not know.
func (c *Command) addFile(a Argument, dir string) {
	path := FullPath(dir, a.Value)
	switch {
	case a.Value == "-":
		c.Stdin = true
	case isLinkerInput(path) && a.Language == "":
		c.Inputs = append(c.Inputs, path)
	case languageOf(path, "") == "" && path != os.DevNull && !isRegularFile(path):
	case a.Language == "":
		c.Inputs = append(c.Inputs, path)
	default:
		c.Sources = append(c.Sources, Source{Path: path, Language: a.Language})
	}
}

func (c *Command) addOption(a Argument, dir string) {
	if a.Kind == ModeOption {
		c.stopAt(modeOptions[a.Name])
	}
	switch a.Name {
	case "-o":
		if c.Output = a.Value; a.Value != "-" && a.Value != "" {
			c.Output = FullPath(dir, a.Value)
		}
	case "--cuda-host-only", "--offload-host-only":
		c.HostOnly, c.DeviceOnly = true, false
	case "--cuda-device-only", "--offload-device-only", "--genco":
		c.HostOnly, c.DeviceOnly = false, true
	case "--cuda-compile-host-device", "--offload-host-device":
		c.HostOnly, c.DeviceOnly = false, false
	case "--precompile":
		c.stopAt(Compile)
	case "-###", "--version", "--help", "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs":
		c.stopAt(Query)
	case "-Wl,", "-Xlinker":
		c.addLinkerInputs(a, dir)
	}
	// A linker's --print-gc-sections and the like report on a link that does take place.
	if hasPrefix(a.Name, "-print-", "--print-") && !strings.HasSuffix(a.Name, "-sections") && !hasPrefix(a.Name, "--print-map", "--print-memory") {
		c.stopAt(Query)
	}
}

// addLinkerInputs finds the files in an option such as -Wl,--whole-archive,libkernels.a.
func (c *Command) addLinkerInputs(a Argument, dir string) {
	for _, passed := range Group(slices.Concat([]string{"ld"}, strings.Split(a.Value, ","))) {
		if path := FullPath(dir, passed.Value); passed.Kind == File && isLinkerInput(path) && isRegularFile(path) {
			c.Inputs = append(c.Inputs, path)
		}
	}
}

func (c *Command) stopAt(mode Mode) {
	if slices.Index(modesByPrecedence, mode) > slices.Index(modesByPrecedence, c.Mode) {
		c.Mode = mode
	}
}

func (c *Command) findTargets() {
	add := func(target string) {
		if target != "" && !slices.Contains(c.Targets, target) {
			c.Targets = append(c.Targets, target)
		}
	}
	processor := ""
	for _, a := range c.Arguments {
		switch {
		case a.Name == "--offload-arch":
			for target := range strings.SplitSeq(a.Value, ",") {
				add(target)
			}
		case a.Name == "--no-offload-arch":
			removed := strings.Split(a.Value, ",")
			c.Targets = slices.DeleteFunc(c.Targets, func(target string) bool { return a.Value == "all" || slices.Contains(removed, target) })
		case (a.Name == "-mcpu" || a.Name == "-march") && strings.HasPrefix(a.Value, "gfx"):
			processor = a.Value
		case strings.HasPrefix(a.Name, "-Xopenmp-target") && strings.HasPrefix(a.Value, "-march=gfx"):
			add(strings.TrimPrefix(a.Value, "-march="))
		}
	}
	add(processor)
}

func (c *Command) markDeviceSources() {
	forGPU := hasPrefix(c.Value("-target"), "amdgcn", "amdgpu")
	openMP := c.Has("-fopenmp") && (len(c.Targets) > 0 || strings.Contains(c.Value("-fopenmp-targets"), "amdgcn"))
	for i, s := range c.Sources {
		offloads := strings.HasPrefix(s.Language, "hip") || openMP && !strings.HasPrefix(s.Language, "assembler")
		c.Sources[i].Device = forGPU || offloads && !c.HostOnly
	}
}

// FullPath returns the path of a file that a command in dir names.
func FullPath(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func isLinkerInput(path string) bool {
	return slices.Contains([]string{".o", ".obj", ".lo", ".a", ".so", ".bc"}, filepath.Ext(path)) || strings.Contains(filepath.Base(path), ".so.")
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
