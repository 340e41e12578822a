// Package cache is the agent's compiler cache. It is compiled into the agent, so it imports only the
// standard library.
//
// The kernel tells it every path that a compiler looks at, whether a file is there or not. A stored
// result is used only while all those paths are unchanged. A HIP command is split into the
// jobs that the compiler's driver would run, and each is cached by itself, so that the host job
// serves every target. Whatever cannot be proved equal is compiled in the ordinary way.
package cache

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
)

// containerSource is where every cell in a container has its source, so that paths need no rewriting.
const containerSource = "/src"

// Settings say where a cell builds, and with what.
type Settings struct {
	// Dir holds the cache. Cells, rows and runs may use it at the same time. If it is empty, Run stores nothing.
	Dir string
	// Toolchain is the fingerprint of the row's toolchain.
	Toolchain string
	// Source is the cell's copy of the project, and Scratch its own temporary folder.
	Source, Scratch string
	// Row is the folder with the row's shims. On an installed toolchain it differs between runs.
	Row string
	// Session is a random text that is new for each cell.
	Session string
	// Secrets names the variables whose values must stay out of the cache.
	Secrets []string
	// Analyzer is the version of the code that reduces IR to facts. If it is empty, Run gathers none.
	Analyzer string
}

// Open makes the cache ready for a cell. After an error the cell has to build without it.
func Open(dir string) error {
	if err := storeIn(dir).checkWritable(); err != nil {
		return err
	}
	seen, err := trace(exec.Command("/bin/sh", "-c", ":"), newFileStates(nil))
	if err == nil && seen.incomplete {
		err = errors.New("another process's memory cannot be read")
	}
	if err != nil {
		return fmt.Errorf("cannot see which files a compiler reads: %w", err)
	}
	return nil
}

// Trim keeps the cache within its size, by removing the least recently used files.
func Trim(dir string) { storeIn(dir).trimIfDue() }

// Run takes the place of compiler.Run, and leaves the same files, output and exit status. If the command
// succeeds, Run also returns the facts of its HIP sources.
func Run(s Settings, compiler *exec.Cmd) ([]facts.Unit, error) {
	c, ok := newCommand(s, compiler)
	if !ok {
		return nil, compiler.Run()
	}
	defer c.close()
	switch {
	case !c.read():
		return c.runOrdinarily()
	case c.needsJobs:
		return c.runJobs()
	default:
		return nil, c.runAsOne()
	}
}

// runOrdinarily leaves the command to the compiler's driver.
func (c *command) runOrdinarily() ([]facts.Unit, error) {
	if err := c.compiler.Run(); err != nil || c.Analyzer == "" || !isCompiler(c.compiler) {
		return nil, err
	}
	return c.analyzeCommand(), nil
}

// runAsOne caches the driver and its jobs as a single process.
func (c *command) runAsOne() error {
	k := c.newCompile(process{c.compiler.Path, c.compiler.Args, c.env}, c.output)
	if k == nil {
		return c.compiler.Run()
	}
	k.live, k.final = true, true
	made, err := k.obtain(true)
	if err != nil || made.fresh {
		return err
	}
	if made.writeFiles(c.identifies) != nil {
		return c.compiler.Run()
	}
	c.print(made)
	return nil
}

// process is a program to run, with its arguments from the name onwards.
type process struct {
	path      string
	args, env []string
}

func (c *command) prepare(p process, stdout, stderr io.Writer) *exec.Cmd {
	return &exec.Cmd{
		Path: p.path, Args: p.args, Env: p.env, Stdin: c.compiler.Stdin, Stdout: stdout, Stderr: stderr,
		ExtraFiles: c.compiler.ExtraFiles, SysProcAttr: c.compiler.SysProcAttr,
	}
}

// print passes output on to the build. Like a compiler, it ignores a closed stream.
func (c *command) print(r *result) {
	if c.compiler.Stdout != nil && len(r.stdout) > 0 {
		_, _ = c.compiler.Stdout.Write(r.stdout)
	}
	if c.compiler.Stderr != nil && len(r.stderr) > 0 {
		_, _ = c.compiler.Stderr.Write(r.stderr)
	}
}

// getenv returns the last value of a variable, which is the one that a process gets.
func getenv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// lookPath finds a program as a process with this environment would. It returns "" if there is none.
func lookPath(env []string, name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	for _, folder := range filepath.SplitList(getenv(env, "PATH")) {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func anyHasPrefix(args []string, prefixes ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return hasPrefix(arg, prefixes...) })
}

// within reports whether a clean path is the folder or lies below it.
func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && folder != "" && (rest == "" || rest[0] == '/' || folder == "/")
}
