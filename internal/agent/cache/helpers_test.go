package cache

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
)

type files map[string]string

var sharedHashTable string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "hashes")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	sharedHashTable = filepath.Join(dir, "hashes")
	minAge = 20 * time.Millisecond
	m.Run()
}

// cell is a folder in which commands run both in the ordinary way and through the cache.
type cell struct {
	t           *testing.T
	settings    Settings
	env         []string
	inContainer bool
	// facts are those of the last command that ran through the cache.
	facts []facts.Unit
}

// newCell makes a cell of an installed toolchain, whose folder is its own.
func newCell(t *testing.T, cache string, content files) *cell {
	t.Helper()
	if err := Open(cache); err != nil {
		t.Skip(err)
	}
	// Hashing the compilers takes longer than most tests, so they share the table of hashes.
	_ = os.Symlink(sharedHashTable, storeIn(cache).hashTablePath()) // An earlier cell may have made the link.
	c := &cell{t: t, settings: Settings{Dir: cache, Source: t.TempDir(), Scratch: t.TempDir(), Analyzer: "test"}}
	t.Cleanup(Watch(c.settings))
	c.write(content)
	return c
}

// newContainer makes a cell that is treated like one in a container, where paths never change.
func newContainer(t *testing.T, content files) *cell {
	t.Helper()
	c := newCell(t, t.TempDir(), content)
	c.inContainer = true
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *cell) write(content files) {
	c.t.Helper()
	for name, text := range content {
		must(c.t, replaceFile(filepath.Join(c.settings.Source, name), []byte(text)))
	}
}

// command turns SRC into the cell's folder, and HIP into a clang that compiles HIP without headers.
func (c *cell) command(line string) (Settings, *exec.Cmd) {
	c.t.Helper()
	c.t.Chdir(c.settings.Source)
	line = strings.NewReplacer("SRC", c.settings.Source, "HIP ", "clang++-15 -nogpuinc -nogpulib ").Replace(line)
	args := cmdline.Split(line)
	if _, err := exec.LookPath(args[0]); err != nil {
		c.t.Skip(err)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), c.env...)
	settings := c.settings
	if c.inContainer {
		settings.Source = containerSource
	}
	return settings, cmd
}

// snapshot gives the cell's files. In dependency files, lines break by the length of paths.
func (c *cell) snapshot() files {
	found := files{}
	must(c.t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if found[path] = string(data); strings.HasSuffix(path, ".d") {
			found[path] = strings.Join(strings.Fields(strings.ReplaceAll(string(data), "\\\n", "")), " ")
		}
		return err
	}))
	return found
}

// outcome runs a command, and takes away the files that it made.
func (c *cell) outcome(line string, run func(Settings, *exec.Cmd) error) files {
	c.t.Helper()
	settings, cmd := c.command(line)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	before := c.snapshot()
	err := run(settings, cmd)
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(c.t, err)
	}
	made := c.snapshot()
	maps.DeleteFunc(made, func(name, text string) bool { old, was := before[name]; return was && old == text })
	for name := range made {
		must(c.t, os.Remove(name))
	}
	made["(stdout)"], made["(stderr)"], made["(exit)"] = stdout.String(), stderr.String(), fmt.Sprint(err)
	return made
}

func (c *cell) run(s Settings, cmd *exec.Cmd) (err error) {
	c.facts, err = Run(s, cmd)
	return err
}

// compile checks that a command does the same with and without the cache, and returns what it did.
func (c *cell) compile(line string) files {
	c.t.Helper()
	want := c.outcome(line, func(_ Settings, cmd *exec.Cmd) error { return cmd.Run() })
	got := c.outcome(line, c.run)
	for name := range maps.Keys(merged(want, got)) {
		if got[name] != want[name] {
			c.t.Fatalf("%s: %s is\n%.600q\nand in the ordinary way\n%.600q", line, name, got[name], want[name])
		}
	}
	return got
}

func merged(a, b files) files {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return all
}

// wantRuns is like compile, and checks how many of its processes missed the cache.
func (c *cell) wantRuns(want int, line string) files {
	c.t.Helper()
	before := misses.Load()
	made := c.compile(line)
	if got := int(misses.Load() - before); got != want {
		c.t.Errorf("%s: %d compiles missed the cache, want %d", line, got, want)
	}
	return made
}

func (c *cell) wantFailure(line, message string) {
	c.t.Helper()
	if made := c.compile(line); made["(exit)"] == "<nil>" || !strings.Contains(made["(stderr)"], message) {
		c.t.Errorf("%s: ended with %s and %q, want a failure with %q", line, made["(exit)"], made["(stderr)"], message)
	}
}
