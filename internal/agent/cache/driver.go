package cache

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
)

var errNotUnderstood = errors.New("the driver's jobs are not understood")

// driverJob is one process that the compiler's driver would run.
type driverJob struct {
	process
	// line is how the driver printed it.
	line string
	// otherUnit says that the job has another unit id than it would have in an ordinary compile.
	otherUnit bool
}

// listJobs asks the driver what it would run. The result holds what the driver itself would print, such
// as its warnings. If whole is set, it also holds the inputs on which the list depends.
func (c *command) listJobs(whole *compile) ([]driverJob, *result, error) {
	question := process{
		path: c.compiler.Path,
		args: append(slices.Clone(c.compiler.Args), "-###"),
		env:  append(slices.Clone(c.env), "TMPDIR="+c.temporary),
	}
	driver, seen, err := c.execute(question, whole != nil, false)
	if err != nil {
		return nil, nil, err
	}
	jobs, messages, err := parseJobs(string(driver.stdout)+string(driver.stderr), c.env, c.verbose)
	if err != nil {
		return nil, nil, err
	}
	driver.stdout, driver.stderr = nil, messages
	if whole != nil && !slices.ContainsFunc(seen.leftBehind(), func(path string) bool { return !within(path, c.temporary) }) {
		driver.inputs, driver.stored = whole.inputsOf(seen)
	}
	for i, job := range jobs {
		jobs[i].otherUnit = !c.restoreUnit(job.process)
		for _, path := range c.temporaryFiles(job.args) {
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				return nil, nil, err
			}
		}
	}
	return jobs, driver, nil
}

// parseJobs splits the answer to -### into the jobs and the driver's messages. A line of an unknown kind
// is an error, because clang before version 18 exits with 0 there even if it refuses the command. With
// -v, such lines describe the installation, and are messages.
func parseJobs(answer string, env []string, verbose bool) (jobs []driverJob, messages []byte, err error) {
	const endOfColour = "\x1b[0m"
	for line := range strings.Lines(answer) {
		if rest, ok := strings.CutPrefix(line, endOfColour); ok {
			messages, line = append(messages, endOfColour...), rest
		}
		name, _, assigns := strings.Cut(line, "=")
		switch {
		case line == "" || line == " (in-process)\n":
		case line[0] == ' ':
			args := cmdline.Split(line)
			if len(args) < 2 || args[len(args)-1] == "|" {
				return nil, nil, errNotUnderstood
			}
			jobs = append(jobs, driverJob{process: process{lookPath(env, args[0]), args, env}, line: line})
		case assigns && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "":
			env = append(slices.Clone(env), strings.TrimSuffix(line, "\n"))
		case strings.Contains(line, "error: "):
			return nil, nil, errNotUnderstood
		case strings.Contains(line, "warning: ") || verbose:
			messages = append(messages, line...)
		case !isBanner(line):
			return nil, nil, errNotUnderstood
		}
	}
	if len(jobs) == 0 {
		return nil, nil, errNotUnderstood
	}
	return jobs, messages, nil
}

func isBanner(line string) bool {
	return strings.Contains(line, "clang version ") || hasPrefix(line, "Target: ", "Thread model: ", "InstalledDir: ",
		"Configuration file: ", "Build config: ", "Using built-in specs.", "Configured with: ", "Supported LTO ", "gcc version ")
}

// temporaryFiles lists the driver's temporary files that a job names, in the order of its arguments.
func (c *command) temporaryFiles(args []string) []string {
	if c.temporary == "" {
		return nil
	}
	var paths []string
	for _, arg := range args {
		for part := range strings.SplitSeq(arg, ",") {
			if start := strings.Index(part, c.temporary+"/"); start >= 0 {
				paths = append(paths, part[start:])
			}
		}
	}
	return paths
}

func outputOf(args []string) string {
	for _, arg := range args {
		if path, ok := strings.CutPrefix(arg, "-output="); ok {
			return path
		}
	}
	return valueOf(args, "-o")
}
