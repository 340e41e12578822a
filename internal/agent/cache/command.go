package cache

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
)

// questions are the options with which hipcc asks clang about itself.
var questions = []string{"--version", "-print-target-triple", "-print-resource-dir", "-print-runtime-dir"}

// command is a call of a compiler's driver that the cache can serve.
type command struct {
	Settings
	compiler *exec.Cmd
	store    store
	files    *fileStates
	cwd      string
	env      []string
	// args follow the program's name, with response files expanded. arguments are the same, grouped.
	args      []string
	arguments []cmdline.Argument
	sources   []string
	// output is the file that the command makes. It is empty if that is not known, as for a link without -o.
	output string
	links  bool
	// needsJobs says that the command does more than compile one file for the host.
	needsJobs bool
	// identifies says that CMake builds a program to learn which compiler this is. It reads what -v
	// prints, and names no target, so the command is cached whole.
	identifies bool
	trial      trial
	// verbose says that the command has -v, which CMake passes to a trial to learn the include folders.
	verbose bool
	// asks says that the command only has the driver print a fact about itself. hipcc asks before each
	// compile, and clang is slow to start.
	asks bool
	// temporary is the folder for the files that pass from one job to the next.
	temporary string
}

// newCommand reports false if the process's folder or variables rule the cache out. Otherwise the caller
// must close the command.
func newCommand(s Settings, compiler *exec.Cmd) (*command, bool) {
	c := &command{Settings: s, compiler: compiler, store: storeIn(s.Dir), env: compiler.Environ()}
	var err error
	if c.cwd, err = os.Getwd(); err != nil || compiler.Dir != "" {
		return nil, false
	}
	// With these variables a driver changes its arguments, or writes logs.
	if anyHasPrefix(c.env, "CCC_OVERRIDE_OPTIONS=", "CC_PRINT_", "CC_LOG_", "DEPENDENCIES_OUTPUT=", "SUNPRO_DEPENDENCIES=") {
		return nil, false
	}
	if c.files = newFileStates(&hashTable{}); s.Dir != "" {
		c.files = newFileStates(openHashTable(c.store.hashTablePath(), s.Session))
	}
	return c, true
}

func (c *command) close() { c.files.hashes.close() }

// read reads the command line. It reports false for a command that has to run in the ordinary way.
func (c *command) read() bool {
	return (c.readQuestion() || c.readArguments()) && isCompiler(c.compiler) && !c.holdsSecret([]byte(strings.Join(c.args, " ")))
}

func (c *command) readQuestion() bool {
	args := c.compiler.Args[1:]
	c.asks = len(args) == 1 && slices.Contains(questions, strings.Replace(args[0], "--print-", "-print-", 1))
	return c.asks
}

func (c *command) absolute(path string) string { return cmdline.FullPath(c.cwd, path) }

func (c *command) readArguments() bool {
	line := cmdline.Parse(c.compiler.Args, c.cwd)
	c.arguments, c.args, c.output, c.links = line.Arguments, line.Words(), line.Value("-o"), line.Mode == cmdline.Link
	if line.Mode == cmdline.Preprocess || line.Mode == cmdline.Query || line.Stdin {
		return false
	}
	extension := ".o"
	if line.Mode == cmdline.Assemble {
		extension = ".s"
	}
	// A command that is cached as one process would have only the name of a response file in its key.
	c.needsJobs = anyHasPrefix(c.compiler.Args[1:], "@")
	for _, a := range line.Arguments {
		switch {
		case rulesOutCaching(a.Words[0]) || a.Name == "-Xclang" && rulesOutCaching(a.Value):
			return false
		case a.Kind == cmdline.TargetOption || hasPrefix(a.Name, "--offload-", "--cuda-", "--hip-", "--genco"):
			c.needsJobs = true
		case a.Language != "" && !c.readSource(a.Value, a.Language):
			return false
		}
	}
	c.needsJobs = c.needsJobs || c.links || len(c.sources) > 1
	c.trial, c.verbose = trialOf(c.cwd, c.output), line.Has("-v")
	if c.identifies = c.links && isCompilerIdentification(c.cwd); c.identifies {
		c.needsJobs, c.output = false, cmp.Or(c.output, "a.out")
	} else if c.verbose && (c.links || c.trial == trial{}) {
		return false
	}
	if c.output == "" && !c.links && len(c.sources) == 1 {
		c.output = withoutExtension(filepath.Base(c.sources[0])) + extension
	}
	if info, err := os.Lstat(c.output); c.output == "-" || err == nil && !info.Mode().IsRegular() {
		return false
	}
	return len(c.sources) > 0
}

// readSource reports false for a file in a language that is not cached, such as a header to precompile.
func (c *command) readSource(path, language string) bool {
	switch language {
	case "hip", "cuda":
		c.needsJobs = true
	case "c", "c++", "assembler", "assembler-with-cpp":
	default:
		return false
	}
	c.sources = append(c.sources, path)
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// rulesOutCaching is true for options that make no object, that report on the run itself, or that
// have the driver do more than start its jobs. Precompiled headers and modules hold the times of files.
func rulesOutCaching(option string) bool {
	switch option {
	case "-", "-E", "-M", "-MM", "-###", "-Q", "-time", "--verbose", "--version", "--help", "--preprocess", "--precompile",
		"--analyze", "-fsyntax-only", "-emit-pch", "-include-pch", "-emit-ast", "-fuse-cuid=random", "-wrapper":
		return true
	}
	return hasPrefix(option, "@", "-cc1", "-MJ", "-gen-", "-print-", "--print-", "-dump", "-ccc-", "-save-", "--save-", "--output",
		"--language", "-fmodule", "-fdeps-", "-fplugin", "-ftime-", "-fmem-report", "-fproc-stat-report", "-fdriver-only")
}

// isCompiler is true for gcc and clang. It is false for a script or a wrapper such as ccache, whose result
// may depend on anything.
func isCompiler(compiler *exec.Cmd) bool {
	path, err := filepath.EvalSymlinks(compiler.Path)
	if name := filepath.Base(path); err != nil || strings.Contains(name, "cache") || hasPrefix(name, "distcc", "icecc", "hipcc", "nvcc", "mpi") {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, len(elfMagic))
	_, err = io.ReadFull(file, magic)
	return err == nil && string(magic) == elfMagic
}

func (c *command) holdsSecret(data []byte) bool {
	return slices.ContainsFunc(c.Secrets, func(name string) bool {
		value := strings.TrimSpace(getenv(c.env, name))
		return value != "" && bytes.Contains(data, []byte(value))
	})
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// valueOf returns the argument after the last use of an option, or "".
func valueOf(args []string, option string) string {
	for i := len(args) - 2; i >= 0; i-- {
		if args[i] == option {
			return args[i+1]
		}
	}
	return ""
}
